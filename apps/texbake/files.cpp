#include "files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <random>
#include <system_error>

#include "platform.h"
#include "texbake/text.h"
#include "texbake/threads.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

/// A little more than the largest texture that the library allows.
constexpr size_t kMaxFileBytes = (size_t{1} << 33) + (1 << 20);

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

/// `expected_size` saves copying. The stream may still turn out shorter or longer.
Buffer read_stream(std::FILE* stream, size_t expected_size) {
  Buffer buffer;
  size_t size = 0;
  for (size_t capacity = expected_size + 1; size == buffer.size(); capacity *= 2) {
    if (std::max(size, expected_size) > kMaxFileBytes)
      throw Error(Code::OverLimit, "the file is larger than the limit of 8 GiB", "split it up");
    const Buffer larger(capacity);
    std::copy_n(buffer.data(), size, larger.data());
    buffer = larger;
    size += std::fread(buffer.data() + size, 1, capacity - size, stream);
  }
  if (std::ferror(stream) != 0) throw_errno();
  return buffer.first(size);
}

constexpr size_t kPieceBytes = size_t{2} << 20;

/// Nothing else can begin until the file is in memory, so all threads fetch it.
Buffer read_in_pieces(std::FILE* file, size_t size) {
  const Buffer buffer(size);
  parallel_for((size + kPieceBytes - 1) / kPieceBytes, [&](size_t i) {
    const MutableBytes piece = buffer.bytes().subspan(i * kPieceBytes, std::min(kPieceBytes, size - i * kPieceBytes));
    if (read_at(file, i * kPieceBytes, piece) < piece.size())
      throw Error(Code::CannotRead, "the file shrank while it was being read", "try again once it is saved");
  });
  return buffer;
}

Buffer read_path(const std::string& path) {
  constexpr size_t kGuessForPipes = 1 << 16;
  if (path == kStandardStream) return read_stream(stdin, kGuessForPipes);
  const File file = open_file(path, "rb");
  if (file == nullptr) throw_errno();
  std::error_code has_no_size;
  const uintmax_t size = fs::file_size(path, has_no_size);
  if (!has_no_size && size > kPieceBytes && size <= kMaxFileBytes) return read_in_pieces(file.get(), size);
  return read_stream(file.get(), has_no_size ? kGuessForPipes : size);
}

void write_to_stdout(Bytes bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0) throw_errno();
}

std::string_view remedy_for_writing(const std::error_code& code) {
  if (code == std::errc::no_space_on_device || code == std::errc::file_too_large) return "free some space";
  if (code == std::errc::no_such_file_or_directory) return "create its folder first";
  return "check the name, and that its folder is writable";
}

bool is_standard_output(const std::string& path) { return path == kStandardStream || names_standard_output(path); }

bool is_same_file(const std::string& a, const std::string& b) {
  if (a == kStandardStream || b == kStandardStream) return false;
  std::error_code ignored;
  const auto full_name = [&](const std::string& path) {
    return comparable_name(fs::absolute(path, ignored).lexically_normal());
  };
  return fs::equivalent(a, b, ignored) || full_name(a) == full_name(b);
}

}  // namespace

Buffer read_file(const std::string& path) {
  return about(path, [&] {
    try {
      return read_path(path);
    } catch (const std::system_error& error) {
      throw Error(Code::CannotRead, "cannot read it: " + error.code().message(), "check the name and the permissions");
    }
  });
}

std::optional<Buffer> try_read_file(const std::string& path, size_t size) {
  std::error_code error;
  size = std::min<uintmax_t>(size, fs::file_size(path, error));
  if (error || size > kMaxFileBytes) return std::nullopt;
  const File file = open_file(path, "rb");
  if (file == nullptr) return std::nullopt;
  const Buffer buffer(size);
  const size_t count = std::fread(buffer.data(), 1, size, file.get());
  return std::ferror(file.get()) == 0 ? std::optional(buffer.first(count)) : std::nullopt;
}

void create_parent_folders(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error)
    throw Error(Code::CannotWrite, phrase("{}: cannot create the folder: {}", folder.generic_string(), error.message()),
                remedy_for_writing(error));
}

size_t write_file(const std::string& path, const std::function<void(const ByteSink&)>& produce) {
  size_t size = 0;
  about(path, [&] {
    try {
      std::optional<PendingFile> file;
      if (path != kStandardStream) file.emplace(path);
      produce([&](Bytes bytes) {
        file ? file->write(bytes) : write_to_stdout(bytes);
        size += bytes.size();
      });
      if (file) file->commit();
    } catch (const std::system_error& error) {
      throw Error(Code::CannotWrite, "cannot write it: " + error.code().message(), remedy_for_writing(error.code()));
    }
  });
  return size;
}

size_t write_file(const std::string& path, Bytes bytes) {
  return write_file(path, [&](const ByteSink& sink) { sink(bytes); });
}

void remove_file(const std::string& path) {
  std::error_code error;
  fs::remove(path, error);
  if (error)
    throw Error(Code::CannotWrite, phrase("{}: cannot remove it: {}", path, error.message()),
                remedy_for_writing(error));
}

void print(std::string_view text) { write_file(std::string(kStandardStream), as_bytes(text)); }

std::string random_name() {
  static std::mutex mutex;
  static std::random_device random;
  const std::scoped_lock lock(mutex);
  return fmt::format("{:08x}{:08x}", random(), random());
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::string extension_of(const std::string& path) {
  const std::string extension = fs::path(path).extension().string();
  return extension.empty() ? extension : to_lower(extension.substr(1));
}

void check_outputs_are_separate(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto is_output = [&](const std::string& other) { return is_same_file(*output, other); };
    if (std::any_of(inputs.begin(), inputs.end(), is_output)) {
      throw UsageError(fmt::format("{}: the output would replace an input; choose another name", *output));
    }
    const bool shares_standard_output =
        is_standard_output(*output) && std::any_of(outputs.begin(), output, is_standard_output);
    if (std::any_of(outputs.begin(), output, is_output) || shares_standard_output) {
      throw UsageError(fmt::format("{}: two outputs would go to this one place; choose another name for one", *output));
    }
  }
}

}  // namespace texbake::cli
