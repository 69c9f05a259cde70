#pragma once

#include <halocline/mpi_models/decomposition.hpp>

#include "formats/array_part.hpp"
#include "formats/outputs.hpp"

namespace halocline::drivers {

/// An array in a file, as an option names it: FILE.npy, FILE.h5 or FILE.h5:DATASET.
class ArrayPlace {
 public:
  /// Unless the text names one, a file's only dataset is read, and `usual_name` is written.
  explicit ArrayPlace(const std::string& text = "", std::string usual_name = "u");

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  explicit operator bool() const { return !path_.empty(); }

  /// By this process alone. Throws InputError unless it can be read as real numbers.
  [[nodiscard]] std::vector<Index> stored_shape() const;
  /// For writing it as an array, and as a field.
  [[nodiscard]] Output output() const;
  [[nodiscard]] std::vector<Output> field_outputs() const;

  // Collective.
  // NOLINTNEXTLINE(modernize-use-nodiscard): a medium has no time
  Stamp read(const Communicator& world, const std::vector<Index>& shape, const ArrayPart& part) const;
  void write(const Communicator& world, const std::vector<Index>& shape, const ArrayPart& part) const;
  /// The part is the rank's block. A .npy file does without the stamp.
  void write_field(const Communicator& world, const Decomposition& decomposition, const ArrayPart& part,
                   const Stamp& stamp) const;

 private:
  std::string path_;
  std::string name_;
  std::string written_name_;
};

}  // namespace halocline::drivers
