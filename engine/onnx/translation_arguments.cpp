// The part of `TraceTranslator` through which an operator reads its call.

#include "engine/onnx/translation.h"

#include <opencv2/core.hpp>

#include <algorithm>

namespace headroom::onnx {
namespace {

Data halved(const Data& floats)
{
    const int count = static_cast<int>(floats->size() / sizeof(float));
    std::string bytes(floats->size() / 2, '\0');
    cv::Mat halves(1, count, CV_16F, bytes.data());
    cv::Mat(1, count, CV_32F, const_cast<char*>(floats->data())).convertTo(halves, CV_16F);
    return std::make_shared<std::string>(std::move(bytes));
}

} // namespace

bool TraceTranslator::has(std::size_t argument) const
{
    return argument < call().arguments.size() &&
           !std::holds_alternative<std::monostate>(call().arguments[argument]);
}

bool TraceTranslator::isTensor(std::size_t argument) const
{
    return has(argument) && std::holds_alternative<Trace::SlotIndices>(call().arguments[argument]);
}

const Trace::SlotIndices& TraceTranslator::slotsOf(std::size_t argument) const
{
    return std::get<Trace::SlotIndices>(call().arguments.at(argument));
}

Value TraceTranslator::tensor(std::size_t argument)
{
    return valueOf(slotsOf(argument).at(0));
}

Values TraceTranslator::tensors(std::size_t argument)
{
    Values all;
    for (const std::size_t index : slotsOf(argument)) {
        if (!isConstant(index) || !slot(index).data->empty())
            all.push_back(valueOf(index));
    }
    return all;
}

Value TraceTranslator::weights(std::size_t argument)
{
    const std::size_t index = slotsOf(argument).at(0);
    if (m_weightType == Type::Half && !m_values.contains(index) && isConstant(index))
        m_values[index] =
            cast(m_graph->addConstant(Type::Half, slot(index).shape, halved(slot(index).data)),
                 Type::Float);
    return valueOf(index);
}

Value TraceTranslator::operand(std::size_t argument, Type type)
{
    if (isTensor(argument))
        return cast(tensor(argument), type);
    const auto isAsInFirst = [&](const Trace& trace) {
        return trace.calls[m_call].arguments[argument] == call().arguments[argument];
    };
    return std::ranges::all_of(m_traces, isAsInFirst) ? m_graph->scalar(number(argument), type)
                                                      : cast(squeeze(sizes(argument), 0), type);
}

Series TraceTranslator::extents(std::size_t argument, std::int64_t axis) const
{
    return extentsOf(slotsOf(argument).at(0), axis);
}

std::int64_t TraceTranslator::rank(std::size_t argument) const
{
    return std::ssize(slot(slotsOf(argument).at(0)).shape);
}

const Trace::Argument& TraceTranslator::steady(std::size_t argument) const
{
    const Trace::Argument& first = call().arguments.at(argument);
    for (const Trace& trace : m_traces)
        require(trace.calls[m_call].arguments[argument] == first,
                "has a setting that changes with the input");
    return first;
}

Ints TraceTranslator::integers(std::size_t argument) const
{
    return std::get<Ints>(steady(argument));
}

double TraceTranslator::number(std::size_t argument) const
{
    const double* real = std::get_if<double>(&steady(argument));
    return real ? *real : static_cast<double>(integer(argument));
}

std::string TraceTranslator::text(std::size_t argument) const
{
    return std::get<std::string>(steady(argument));
}

std::int64_t TraceTranslator::axis(std::size_t argument) const
{
    require(integers(argument).size() == 1, "works along several axes");
    return (integer(argument) + rank(0)) % rank(0);
}

Value TraceTranslator::sizes(std::size_t argument)
{
    std::vector<Series> numbers(std::get<Ints>(call().arguments.at(argument)).size());
    for (const Trace& trace : m_traces) {
        const auto& given = std::get<Ints>(trace.calls[m_call].arguments[argument]);
        for (std::size_t index = 0; index < numbers.size(); ++index)
            numbers[index].push_back(given.at(index));
    }
    return listOf(numbers);
}

Type TraceTranslator::resultType() const
{
    return slot(call().results.at(0)).type;
}

Series TraceTranslator::resultExtents(std::int64_t axis) const
{
    return extentsOf(call().results.at(0), axis);
}

Value TraceTranslator::resultShape()
{
    return listOf(shapeOf(call().results.at(0)));
}

Value TraceTranslator::inResultShape(const Value& value)
{
    std::vector<Series> shape = shapeOf(call().results.at(0));
    // Reshape works out one dimension by itself.
    if (const auto free = std::ranges::find_if_not(shape, isSteady); free != shape.end())
        std::ranges::fill(*free, -1);
    return node("Reshape", {value, listOf(shape)});
}

} // namespace headroom::onnx
