#pragma once

#include <memory>
#include <optional>
#include <string>

#include "faults/injection.h"
#include "faults/trials.h"
#include "rabbet/database.h"

namespace rabbet {
class MemoryPool;
}

namespace rabbet::faults {

// A new database, set up for a trial. When it goes, it expects that no memory or file has been left behind.
class Rig {
 public:
  struct Outcome {
    bool has_struck = false;
    std::optional<Error> error;
    std::string rows;  // Those that came before any error.
  };

  Rig(const Trial& trial, size_t threads);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  // Moves the program into the trials' folder, for good.
  static void enter_folder();

  // Runs the trial's statement and reads its rows. A fault in a check interrupts the connection. Anything
  // thrown but an Error passes through.
  Outcome run(Fault fault);
  Outcome run() { return run({.skipped = SIZE_MAX}); }

  // The rows of the trial's `effect`.
  [[nodiscard]] std::string effect();
  // The names and sizes of all that is in the folders for output and spills.
  [[nodiscard]] static std::string files();
  [[nodiscard]] size_t used_bytes() const;
  [[nodiscard]] Result execute(const std::string& sql);

 private:
  const Trial& trial_;
  int free_descriptors_;
  std::shared_ptr<const MemoryPool> pool_;
  std::optional<Connection> connection_;
};

}  // namespace rabbet::faults
