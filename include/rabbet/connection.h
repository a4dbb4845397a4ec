#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rabbet/arrow_source.h"
#include "rabbet/error.h"
#include "rabbet/result.h"
#include "rabbet/settings.h"
#include "rabbet/statement.h"

namespace rabbet {

class Session;

// Runs SQL against a database, with settings and temporary tables of its own. Safe to use from any thread.
// Copies are the same connection. Every failure is an Error, after which the connection still works.
class Connection {
 public:
  explicit Connection(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  // Runs the statements in `sql` in order, and gives the result of the last, which alone gets `parameters`.
  Result execute(std::string sql, const Parameters& parameters = {}, const RunOptions& options = {});

  // `sql` holds exactly one statement.
  [[nodiscard]] Statement prepare(std::string sql) const;
  // `origin`, such as a file's name, appears in errors.
  [[nodiscard]] Script script(std::string sql, std::string origin = {}) const;

  // Copies the rest of `stream` into a temporary table, which replaces any of that name. The caller still
  // releases the stream.
  void import_arrow(std::string name, ArrowArrayStream& stream);

  // Makes a read-only temporary table, which replaces any of that name and lasts until it is dropped. Nothing
  // is copied: each scan converts the columns that it reads, and shares what needs no converting. So the
  // arrays must not change, and results may keep them alive. The first form takes over `stream` and releases
  // it.
  void register_arrow(std::string name, ArrowArrayStream& stream,
                      ArrowReading reading = ArrowReading::kAtOnce);
  void register_arrow(std::string name, uint64_t rows, std::vector<ArrowColumnSource> sources);
  void register_arrow(std::string name, ArrowScanSource source);

  // For completion: the names that statements can use, in order, and the columns of a table, view or path.
  // These give nothing where they fail. They may wait for files as a statement does, but take no bytes from a
  // pipe.
  enum class NameKind : uint8_t { kTable, kFunction, kTableFunction };
  [[nodiscard]] std::vector<std::string> names(NameKind kind) const;
  [[nodiscard]] std::vector<std::string> column_names(const std::string& table) const;

  // The same as SET.
  void set(std::string_view name, std::string_view value);
  [[nodiscard]] Settings settings() const;

  // From now on its SQL reaches only local files below these folders, of which there may be none. That cannot
  // be undone: a second call may only name folders within those of the first.
  void confine(const std::vector<std::string>& folders);

  // Makes every statement that has started on this connection throw ErrorKind::kInterrupted soon. Later
  // ones run as usual. Not for use in a signal handler.
  void interrupt();

 private:
  std::shared_ptr<Session> session_;
};

}  // namespace rabbet
