// The compiled half of the package: connections and statements.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "rabbet/machine.h"
#include "rows.h"

namespace rabbet::python {
namespace {

using Flag = std::optional<bool>;

void print_report(std::string_view text) {
  if (is_python_exiting()) return;
  const InPython inside;
  outlast_exit([&] {
    try {
      nb::module_::import_("rabbet._errors").attr("print_report")(nb::bytes(text.data(), text.size()));
    } catch (nb::python_error& error) {
      // A report that cannot be printed does not fail its statement, but Ctrl-C must not be lost.
      if (!error.matches(PyExc_Exception)) Call::raise_later(std::move(error));
    }
  });
}

LinkHandle connect(std::string data, const std::optional<std::string>& state_folder,
                   const std::vector<std::pair<std::string, std::string>>& settings, nb::object progress) {
  DatabaseOptions options = options_for_machine();
  options.data_folder = std::move(data);
  options.state_folder = state_folder.value_or(options.state_folder);
  for (const auto& [name, value] : settings) options.settings.set(name, value);
  options.settings.print_report = print_report;
  return {Link::open(std::move(options), progress.is_none() ? nullptr : share(std::move(progress)))};
}

// `execute` takes the parameters and the options, and gives the result.
template <typename Execute>
RowsHandle run(const std::shared_ptr<Link>& link, const std::string& sql, nb::handle given, Flag total,
               Flag profile, const Execute& execute) {
  link->check();
  const Parameters parameters = to_parameters(given);
  const RunOptions options{total, profile, Call::watch};
  RowsHandle handle;
  call(link->progress, sql,
       [&] { handle.rows = make_in_library<Rows>(execute(parameters, options), link, sql, options); });
  return handle;
}

RowsHandle run_text(const LinkHandle& self, const std::string& sql, nb::handle given, Flag total,
                    Flag profile) {
  return run(self.link, sql, given, total, profile,
             [&](const Parameters& parameters, const RunOptions& options) {
               return self.link->connection.execute(sql, parameters, options);
             });
}

struct Prepared {
  std::shared_ptr<Link> link;  // It outlives the statement, and so it is what ends the database.
  std::string sql;
  std::optional<Statement> statement;
};

Prepared prepare(const LinkHandle& self, const std::string& sql) {
  Prepared prepared{self.link, sql};
  call(nullptr, sql, [&] { prepared.statement = self.link->connection.prepare(sql); });
  return prepared;
}

RowsHandle run_prepared(const Prepared& self, nb::handle given, Flag total, Flag profile) {
  return run(self.link, self.sql, given, total, profile,
             [&](const Parameters& parameters, const RunOptions& options) {
               return self.statement->execute(parameters, options);
             });
}

template <typename Work>
void with_connection(const LinkHandle& self, const Work& work) {
  self.link->check();
  call(nullptr, {}, [&] { work(self.link->connection); });
}

void confine(const LinkHandle& self, const std::vector<std::string>& folders) {
  with_connection(self, [&](Connection& connection) { connection.confine(folders); });
}

void interrupt(const LinkHandle& self) {
  with_connection(self, [](Connection& connection) { connection.interrupt(); });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    set_error(error);
  }
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // What a program still holds at its exit is no leak.
  nb::register_exception_translator(translate);
  module.attr("version") = RABBET_VERSION;
  module.def("before_fork", before_fork)
      .def("after_fork_in_parent", after_fork_in_parent)
      .def("after_fork_in_child", after_fork_in_child)
      .def("before_exit", before_exit);

  const auto any = nb::arg().none();
  nb::class_<LinkHandle> link(module, "Link");
  link.def("run", run_text, nb::arg(), any, any, any)
      .def("prepare", prepare)
      .def("confine", confine)
      .def("interrupt", interrupt)
      .def("is_lost", [](const LinkHandle& self) { return self.link->is_lost; });
  module.def("connect", connect, nb::arg(), any, nb::arg(), any);
  nb::class_<Prepared>(module, "Prepared").def("run", run_prepared, any, any, any);
  bind_rows(module);
  bind_cells(module);
  bind_sources(module, link);
}

}  // namespace
}  // namespace rabbet::python

NB_MODULE(_rabbet, module) { rabbet::python::bind(module); }  // NOLINT(performance-unnecessary-value-param)
