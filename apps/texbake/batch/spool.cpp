#include "batch/spool.h"

#include <algorithm>
#include <string>

#include "platform.h"
#include "texbake/error.h"

namespace texbake::cli {
namespace {

void check(bool succeeded) {
  if (!succeeded) throw Error("the report cannot be kept in a temporary file; free some space in the temporary folder");
}

}  // namespace

Spool::Spool() : file_(open_temporary_file()) { check(file_ != nullptr); }

void Spool::add(Order order, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  pieces_.push_back({order, {}, text.size()});
  check(std::fgetpos(file_.get(), &pieces_.back().offset) == 0);
  check(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
}

void Spool::read(const std::function<void(Order, std::string_view)>& visit) {
  std::sort(pieces_.begin(), pieces_.end(), [](const Piece& a, const Piece& b) { return a.order < b.order; });
  std::string text;
  for (const Piece& piece : pieces_) {
    text.resize(piece.size);
    check(std::fsetpos(file_.get(), &piece.offset) == 0 &&
          std::fread(text.data(), 1, text.size(), file_.get()) == text.size());
    visit(piece.order, text);
  }
}

}  // namespace texbake::cli
