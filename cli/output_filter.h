#pragma once

#include <thread>

namespace rabbet::cli {

// COPY TO STDOUT writes to the descriptor itself. For as long as a filter lasts, a pipe stands there, and
// what arrives goes on to the terminal with its control characters escaped.
class OutputFilter {
 public:
  OutputFilter();
  OutputFilter(const OutputFilter&) = delete;
  OutputFilter& operator=(const OutputFilter&) = delete;
  ~OutputFilter();

 private:
  int terminal_ = -1;
  std::thread relay_;
};

}  // namespace rabbet::cli
