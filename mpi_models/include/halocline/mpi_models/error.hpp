#pragma once

#include <stdexcept>

namespace halocline {

/// Something failed while running. Everything that Halocline throws derives from this.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a file is wrong; the message says which, and why.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace halocline
