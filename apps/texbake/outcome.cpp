#include "outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "texbake/threads.h"

namespace texbake::cli {
namespace {

/// That level is slow, so large textures are compressed in pieces, side by side.
uint64_t zstd_size(const std::vector<Texture>& textures) {
  constexpr size_t kPieceBytes = size_t{2} << 20;
  std::atomic<uint64_t> total = 0;
  for (const Texture& texture : textures) {
    const Bytes bytes = texture.bytes();
    parallel_for((bytes.size() + kPieceBytes - 1) / kPieceBytes, [&](size_t i) {
      const Bytes rest = bytes.subspan(i * kPieceBytes);
      total += compress_with_zstd(rest.first(std::min(kPieceBytes, rest.size())), kDownloadZstdLevel).size();
    });
  }
  return total;
}

Description describe(const Plan& plan) {
  const Output& first = plan.outputs.front();
  Description description = cli::describe(first.header->container, first.texture);
  if (first.copies_blocks) description.text += ", blocks copied";
  if (plan.is_fallback) description.text += ", as the fallback";
  const Extent source = plan.assembly.shape.extent;
  const bool is_resized = first.preparation.picture != source;
  if (is_resized) description.text += fmt::format(", resized from {}x{}", source.width, source.height);
  description.fields["normal"] = nullptr;
  if (first.preparation.normal) {
    const std::string layout(info_of(*first.preparation.normal).name);
    description.fields["normal"] = layout;
    description.text += ", normals as " + layout;
  }
  if (plan.outputs.size() > 1) description.text += ", with an alpha file";
  description.fields.update({{"copied", first.copies_blocks},
                             {"alpha_file", plan.outputs.size() > 1},
                             {"fallback", plan.is_fallback},
                             {"resized", is_resized},
                             {"gpu_bytes", gpu_bytes_of(plan)}});
  return description;
}

std::string status_name(const Outcome& outcome) {
  constexpr std::array kNames = {"planned", "encoded", "cached"};
  return outcome.failure ? "failed" : kNames[static_cast<size_t>(outcome.kind)];
}

}  // namespace

std::string Outcome::text() const {
  const auto before = description.fields.find("source_bytes");
  if (scope == Scope::Texture || before == description.fields.end())
    return description.text + ", " + describe_size(bytes);
  if (bytes == 0) return description.text;
  return fmt::format("{}, download {} -> {}", description.text, describe_size(before->get<size_t>()),
                     describe_size(bytes));
}

uint64_t Outcome::gpu_bytes() const { return description.fields.value("gpu_bytes", uint64_t{0}); }

void Outcome::warn(const Job& job, const Diagnostic& warning) {
  warnings.push_back({std::string(name_of(warning.code)), warning.text(job.spelling),
                      warning.code == Code::OptionUnused ? warning.cause.options().front().name : ""});
}

Outcome outcome_of(const Job& job, const Plan& plan, const Description& measurements) {
  Outcome outcome = {.description = describe(plan)};
  outcome.description.add(measurements);
  for (const Diagnostic& warning : plan.warnings) outcome.warn(job, warning);
  return outcome;
}

Outcome outcome_of(const Job& job, const Baked& baked, const Description& measurements) {
  Outcome outcome = outcome_of(job, baked.plan, measurements);
  if (!baked.gate_failure) return outcome;
  Diagnostic failure = *baked.gate_failure;
  failure.cause = phrase("{}: {}, so {} was not written", job.subject(), failure.cause, job.output);
  outcome.status = ExitStatus::GateFailed;
  outcome.failure.emplace(failure, job.spelling);
  return outcome;
}

Outcome outcome_of(const Job& job, const std::exception& error) {
  Diagnostic failure = diagnostic_of(error);
  if (dynamic_cast<const Error*>(&error) == nullptr) failure.cause = phrase("{}: {}", job.subject(), failure.cause);
  return {.status = ExitStatus::FileFailed, .failure = Message(failure, job.spelling)};
}

Description measurements_of(const Job& job, const Baked& baked) {
  Description measured;
  if (job.wants_zstd_size && has_zstd_size(baked.plan)) {
    const uint64_t size = zstd_size(baked.textures);
    measured.add({fmt::format("{} under zstd", describe_size(size)), {{"zstd_bytes", size}}});
  }
  if (baked.psnr) {
    const bool as_seen = baked.plan.outputs.front().is_scored_as_seen;
    measured.add({fmt::format("PSNR {:.2f} dB{}", *baked.psnr, as_seen ? " as seen" : ""),
                  {{"psnr", *baked.psnr}, {"psnr_as_seen", as_seen}}});
  }
  if (baked.angles) measured.add(cli::describe(*baked.angles));
  return measured;
}

bool has_zstd_size(const Plan& plan) {
  const Output& output = plan.outputs.front();
  return output.encoding.rdo > 0 && !output.texture.codec().whole_texture;
}

uint64_t memory_to_measure(const Plan& plan) {
  return has_zstd_size(plan) ? memory_to_compress(plan.outputs.front().texture.byte_size(), kDownloadZstdLevel) : 0;
}

Json report_line(const Job& job, std::string_view target, const Outcome& outcome) {
  Json line = {{"input", job.model.empty() ? job.subject() : job.model},
               {"output", job.output},
               {"target", target.empty() ? Json() : Json(target)},
               {"status", status_name(outcome)}};
  line.update(outcome.description.fields);
  if (outcome.description.fields.empty()) {
    for (const char* unknown : {"codec", "width", "height", "srgb", "normal"}) line[unknown] = nullptr;
  }
  for (const Warning& warning : outcome.warnings) {
    line["warnings"].push_back(warning.text);
    line["warning_codes"].push_back(warning.code);
  }
  line["bytes"] = outcome.bytes;
  line["seconds"] = outcome.seconds;
  if (outcome.failure) add_failure(line, *outcome.failure);
  return line;
}

std::string summary_line(const Job& job, const Outcome& outcome) {
  const std::string destination = outcome.scope == Outcome::Scope::ModelImage ? "" : " -> " + job.output;
  return fmt::format("{}{}: {}, {:.0f} ms\n", job.subject(), destination, outcome.text(), 1000 * outcome.seconds);
}

}  // namespace texbake::cli
