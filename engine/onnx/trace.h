#pragma once

#include "engine/onnx/graph.h"

namespace headroom::onnx {

/// The operators that a network called in one pass, with no LibTorch left in them.
struct Trace {
    /// A tensor. The first are the network's inputs; any other that no call made is a literal.
    struct Slot {
        Type type = Type::Float;
        Ints shape;
        Data data; ///< Null if it depends on the input's values.
    };

    using SlotIndices = std::vector<std::size_t>;
    /// A single tensor or whole number is a list of one.
    using Argument = std::variant<std::monostate, SlotIndices, Ints, double, std::string>;

    struct Call {
        std::string name; ///< Without its namespace, or the underscore that means "in place".
        std::vector<Argument> arguments;
        SlotIndices results;

        SlotIndices inputs() const
        {
            SlotIndices all;
            for (const Argument& argument : arguments) {
                if (const auto* some = std::get_if<SlotIndices>(&argument))
                    all.insert(all.end(), some->begin(), some->end());
            }
            return all;
        }
    };

    std::vector<Slot> slots;
    std::vector<Call> calls;
    std::map<std::string, std::size_t> outputs;
};

} // namespace headroom::onnx
