#pragma once

#include <memory>
#include <string>

#include "engine/boundary.h"
#include "rabbet/error.h"

namespace rabbet {

// The text that statements came from.
struct ScriptText {
  std::shared_ptr<const std::string> sql;
  std::string origin;

  // Runs `work`. Whatever it throws leaves as an Error, which quotes the place in this text if it has one.
  template <typename Work>
  auto reporting_errors(const Work& work) const {
    return as_errors([&] {
      try {
        return work();
      } catch (Error& error) {
        error.in_source(*sql, origin);
        throw;
      } catch (const std::bad_alloc&) {
        throw;
      } catch (const std::exception& exception) {
        throw Error(ErrorKind::kInternal, exception.what());
      }
    });
  }
};

}  // namespace rabbet
