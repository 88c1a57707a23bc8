#pragma once

#include "engine/onnx/graph.h"

// ONNX's standard operators, as functions that add nodes to their arguments' graph. A "size" is a
// list of one whole number.
namespace headroom::onnx {

/// A value, or a number that takes the type of the value that it meets.
using Operand = std::variant<Value, double>;

/// The result has the type of the first input.
Value node(const std::string& operation, const Values& inputs, Attributes attributes = {});
Value node(Type result, const std::string& operation, const Values& inputs,
           Attributes attributes = {});

Value operator+(const Value& a, const Operand& b);
Value operator-(const Value& a, const Operand& b);
Value operator*(const Value& a, const Operand& b);
/// Of whole numbers, it rounds towards zero.
Value operator/(const Value& a, const Operand& b);
Value operator>(const Value& a, const Operand& b);
Value operator>=(const Value& a, const Operand& b);
Value operator&(const Value& a, const Value& b);
Value equal(const Value& a, const Operand& b);
Value minimum(const Value& a, const Operand& b);
Value maximum(const Value& a, const Operand& b);
Value where(const Value& condition, const Value& then, const Operand& otherwise);
Value cast(const Value& value, Type type);

/// A size.
Value extentOf(const Value& value, std::int64_t axis);
Value reshape(const Value& value, const Ints& shape);
Value unsqueeze(const Value& value, std::int64_t axis);
Value squeeze(const Value& value, std::int64_t axis);
Value transpose(const Value& value, const Ints& order);
Value slice(const Value& value, std::int64_t axis, std::int64_t from, std::int64_t to);
Value gather(const Value& value, const Value& indices, std::int64_t axis = 0);
/// One index, and without that axis.
Value select(const Value& value, std::int64_t axis, std::int64_t index);
Value concat(const Values& values, std::int64_t axis = 0);
/// `after` has a number for each axis.
Value padAfter(const Value& value, const Value& after, double filling);

/// 0, 1, ... up to the size `count`, exclusive.
Value range(const Value& count);
/// Where a list of truth values is true.
Value indicesOf(const Value& mask);

enum class Order { Rising, Falling };

struct Ranking {
    Value values;
    Value indices;
};

/// The first `count`, a size, along the axis. Equal values keep their order.
Ranking topK(const Value& value, const Value& count, Order order, std::int64_t axis = 0);

} // namespace headroom::onnx
