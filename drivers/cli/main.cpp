#include "cli/app.hpp"

int main(int argc, char** argv) {
  return halocline::drivers::run_app(argc, argv, halocline::drivers::Backend::HALOCLINE_BACKEND);
}
