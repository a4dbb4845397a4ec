// Standard output, or the file that stands in for it.
#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace rabbet::cli {

// Thrown when whoever read standard output has gone.
struct OutputClosed {};

// Whether `error` is how COPY TO STDOUT reports the same.
bool is_closed_output(const std::exception& error);

// Throws OutputClosed, ErrorKind::kInterrupted after a Ctrl-C, or kIo for any other failure.
void write_output(std::string_view text);
// The same for text that comes from data, whose control characters are escaped if it goes to a terminal.
void write_data(std::string_view text);

// Sends all further output, that of COPY TO STDOUT too, to a file that is emptied first. With an empty path,
// it goes where it first did.
void redirect_output(const std::string& path);

}  // namespace rabbet::cli
