#include "batch/delivery.h"

#include "batch/cache.h"
#include "files.h"
#include "platform.h"

namespace texbake::cli {

void Delivery::write(const std::string& path, Bytes content, const std::vector<std::string>& inputs) const {
  const auto write_if_changed = [&] {
    const std::optional<Buffer> old = try_read_file(path, content.size() + 1);
    if (old && as_text(old->bytes()) == as_text(content) && !names_open_stream(path)) return;
    if (old) check_outputs_are_separate(inputs, {path});
    create_parent_folders(path);
    write_file(path, content);
  };
  ledger_ != nullptr ? ledger_->record(path, source_, hash_of(content), write_if_changed) : write_if_changed();
}

void Delivery::write_textures(const Job& job, const std::vector<Bytes>& files, Outcome& outcome) const {
  const std::vector<std::string> paths = job.possible_outputs();
  for (size_t i = files.size(); i-- > 0;) write(paths.at(i), files[i], job.dependencies());
  if (files.size() == paths.size()) return;
  const auto is_ours = [&](Bytes content) {
    return ledger_ != nullptr && ledger_->has(paths.back(), hash_of(content));
  };
  if (const std::optional<Diagnostic> warning = remove_stale_alpha_file(job, is_ours)) outcome.warn(job, *warning);
}

}  // namespace texbake::cli
