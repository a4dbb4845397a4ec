// The parts of the module, whose classes rabbet/_rabbet.pyi describes.
#pragma once

#include <memory>

#include "link.h"
#include "rabbet/cell.h"

namespace rabbet::python {

class Rows;

// nanobind's own way to hold a shared_ptr would take the GIL to let go of it.
struct LinkHandle {
  std::shared_ptr<Link> link;
};
struct RowsHandle {
  std::shared_ptr<Rows> rows;
};

void bind_rows(nb::module_& module);
void bind_cells(nb::module_& module);
void bind_sources(nb::module_& module, nb::class_<LinkHandle>& link);

// `given` is None, a list, a tuple or a dict.
Parameters to_parameters(nb::handle given);

}  // namespace rabbet::python
