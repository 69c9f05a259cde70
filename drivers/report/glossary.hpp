#pragma once

#include "report/page.hpp"

namespace halocline::drivers::report {

/// Explains each of the project's own terms once, where the page first uses it.
class Glossary {
 public:
  /// A sentence for each that is new in the text. `layout` is one that it may name.
  Texts explain(const std::string& text, const std::string& layout);

 private:
  bool has_explained_layouts_ = false;
  std::vector<std::pair<std::string_view, std::string_view>> mechanisms_{
      {"window", "a direct write into the memory of a rank on the same node, with no MPI message"},
      {"shared", "an MPI message between ranks of one socket, through shared memory"},
      {"cross-socket", "an MPI message between the sockets of one node"},
      {"loopback", "an MPI message within a node that takes the network's software"}};
};

/// The words that a reader finds in it.
std::string words_in(const Section& section);

}  // namespace halocline::drivers::report
