#pragma once

#include <string>

#include "texbake/bake.h"

namespace texbake::cli {

/// A texture's top level before and after, as a person would want to see it.
class HtmlPictures {
 public:
  HtmlPictures(const Prepared& prepared, const Texture& texture);

  std::string thumbnail() const;
  /// Source, result and error: whole, and at the worst block.
  std::string details() const;

 private:
  LazyImage result_;
  LazyImage source_;
  ChannelMask channels_;
};

}  // namespace texbake::cli
