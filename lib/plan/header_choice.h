#pragma once

#include <vector>

#include "texbake/plan.h"

namespace texbake {

/// The recipe's format or its target's. Empty if it has neither.
std::string_view format_of(const Recipe& recipe);

/// The headers that a recipe allows, and the choice among them.
class HeaderChoice {
 public:
  /// Throws UsageError if the format is missing or unknown, or cannot take the recipe's options.
  HeaderChoice(const Recipe& recipe, Headers all);

  /// What all the allowed headers have in common can be read off this one.
  const Header& first() const { return *allowed_.front(); }
  bool holds(const Codec& codec) const;
  /// Throws a UsageError that names the containers which would do.
  void check_holds(const Codec& codec) const;

  /// The most widely read header that holds such a texture. One that is made from another texture keeps that one's
  /// header, or failing that its labels.
  const Header& choose(const Codec& codec, const Shape& shape, const std::vector<InputFacts>& inputs) const;

 private:
  const Recipe& recipe_;
  Headers all_;
  std::vector<const Header*> allowed_;
};

}  // namespace texbake
