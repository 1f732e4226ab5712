#pragma once

// Writes the rules of a first manifest.

#include <map>

#include "texbake/survey.h"

namespace texbake::cli {

struct SurveyedTree {
  /// Sorted. Of a file that is no readable image, only the name is known.
  std::vector<ImageTraits> images;
  /// Why each such file cannot be read, by its index.
  std::map<size_t, std::string> failures;
};

struct Starter {
  std::string rules;
  /// For people: what was found, and what is in doubt.
  std::vector<std::string> findings;
  std::vector<std::string> doubts;
};

Starter starter_for(const SurveyedTree& tree);

}  // namespace texbake::cli
