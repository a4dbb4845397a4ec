// Arrow's C structures, and the capsules in which Python passes them around.
#pragma once

#include <cerrno>
#include <memory>
#include <string>

#include "rabbet/arrow_abi.h"
#include "threads.h"

namespace rabbet::python {

// A schema, array or stream that is released with this object.
template <typename Node>
struct Owned : Node {
  Owned() : Node{} {}
  Owned(Owned&& other) noexcept : Node(std::exchange<Node>(other, {})) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap<Node>(*this, other);
    return *this;
  }
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

template <typename Node>
nb::capsule to_capsule(Owned<Node> node) {
  auto held = std::make_unique<Owned<Node>>(std::move(node));
  nb::capsule capsule(
      static_cast<Node*>(held.get()),
      std::is_same_v<Node, ArrowSchema> ? "arrow_schema" : "arrow_array_stream",
      [](void* pointer) noexcept { delete static_cast<Owned<Node>*>(static_cast<Node*>(pointer)); });
  [[maybe_unused]] const auto* now_the_capsules = held.release();
  return capsule;
}

// A stream over `source`, which has `get_schema(ArrowSchema&)` and `get_next(ArrowArray&)`. They may throw.
template <typename Source>
Owned<ArrowArrayStream> make_stream(Source source) {
  struct State {
    Source source;
    std::string error;

    static State& of(ArrowArrayStream* stream) { return *static_cast<State*>(stream->private_data); }
    int fail(const std::exception& exception) {
      error = exception.what();
      return EIO;
    }
  };
  Owned<ArrowArrayStream> made;
  made.private_data = new State{std::move(source)};
  made.get_schema = [](ArrowArrayStream* stream, ArrowSchema* out) {
    try {
      State::of(stream).source.get_schema(*out);
      return 0;
    } catch (const std::exception& exception) {
      return State::of(stream).fail(exception);
    }
  };
  made.get_next = [](ArrowArrayStream* stream, ArrowArray* out) {
    try {
      *out = {};  // A released array marks the end.
      State::of(stream).source.get_next(*out);
      return 0;
    } catch (const std::exception& exception) {
      return State::of(stream).fail(exception);
    }
  };
  made.get_last_error = [](ArrowArrayStream* stream) { return State::of(stream).error.c_str(); };
  made.release = [](ArrowArrayStream* stream) {
    delete &State::of(stream);
    stream->release = nullptr;
  };
  return made;
}

}  // namespace rabbet::python
