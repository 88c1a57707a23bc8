#include "engine/onnx/translation.h"

#include "engine/core/error.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <format>

namespace headroom::onnx {
namespace {

const Operators& allOperators()
{
    static const Operators all = [] {
        Operators table = arithmeticOperators();
        table.merge(layerOperators());
        table.merge(shapeOperators());
        return table;
    }();
    return all;
}

bool takeTheSamePath(const Trace& a, const Trace& b)
{
    return std::ranges::equal(a.calls, b.calls, [](const auto& first, const auto& second) {
        return first.name == second.name && first.inputs() == second.inputs() &&
               first.results == second.results;
    });
}

template <typename Number>
std::vector<Number> numbersIn(const std::string& bytes)
{
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    std::memcpy(numbers.data(), bytes.data(), bytes.size());
    return numbers;
}

} // namespace

TraceTranslator::TraceTranslator(std::span<const Trace> traces, Type weightType)
    : m_traces(traces), m_weightType(weightType)
{
    for (const Trace& other : traces) {
        if (!takeTheSamePath(traces.front(), other))
            throw failure(
                "this network cannot be exported, as its operators change with its input");
    }
}

NamedValues TraceTranslator::applyTo(const Values& inputs)
{
    m_graph = inputs.front().graph;
    for (const Value& input : inputs)
        m_values.emplace(m_values.size(), input);
    const std::vector<bool> needed = neededCalls();
    for (m_call = 0; m_call < needed.size(); ++m_call) {
        if (!needed[m_call])
            continue;
        require(allOperators().contains(call().name), "has no translation to ONNX");
        const Values results = allOperators().at(call().name)(*this);
        for (std::size_t index = 0; index < resultCount(); ++index)
            m_values[call().results[index]] = results.at(index);
    }
    NamedValues outputs;
    for (const auto& [name, index] : m_traces.front().outputs)
        outputs[name] = m_values.at(index);
    return outputs;
}

void TraceTranslator::require(bool holds, const std::string& what) const
{
    if (!holds)
        throw failure(std::format("this network cannot be exported, as its operator '{}' {}",
                                  call().name, what));
}

bool TraceTranslator::isConstant(std::size_t index) const
{
    const Trace::Slot& first = slot(index);
    return first.data && std::ranges::all_of(m_traces, [&](const Trace& trace) {
               const Trace::Slot& other = trace.slots[index];
               return other.shape == first.shape &&
                      (other.data == first.data || *other.data == *first.data);
           });
}

std::vector<bool> TraceTranslator::neededCalls() const
{
    const Trace& trace = m_traces.front();
    std::vector<bool> isUsed(trace.slots.size());
    for (const auto& [name, index] : trace.outputs)
        isUsed[index] = true;
    std::vector<bool> needed(trace.calls.size());
    for (std::size_t index = needed.size(); index-- > 0;) {
        const Trace::Call& earlier = trace.calls[index];
        needed[index] = std::ranges::any_of(
            earlier.results, [&](std::size_t made) { return isUsed[made] && !isConstant(made); });
        for (const std::size_t input : earlier.inputs())
            isUsed[input] = isUsed[input] || needed[index];
    }
    return needed;
}

Value TraceTranslator::valueOf(std::size_t index)
{
    if (!m_values.contains(index)) {
        const auto& [type, shape, data] = slot(index);
        const Value value =
            isConstant(index) ? m_graph->addConstant(type, shape, data) : literalOfSizes(index);
        m_values[index] = value;
    }
    return m_values.at(index);
}

/// Such as `torch::tensor({width, height})`.
Value TraceTranslator::literalOfSizes(std::size_t index)
{
    const Type type = slot(index).type;
    require(std::ranges::all_of(shapeOf(index), isSteady) &&
                (type == Type::Long || type == Type::Float),
            "is given a tensor that changes with the input, yet was not computed from it");
    std::vector<Series> elements;
    for (const Trace& trace : m_traces) {
        const std::string& bytes = *trace.slots[index].data;
        Ints numbers = type == Type::Long ? numbersIn<std::int64_t>(bytes) : Ints();
        for (const float number :
             type == Type::Float ? numbersIn<float>(bytes) : std::vector<float>()) {
            require(number == std::round(number), "is given fractions that change with the input");
            numbers.push_back(std::llround(number));
        }
        elements.resize(numbers.size());
        for (std::size_t element = 0; element < numbers.size(); ++element)
            elements[element].push_back(numbers[element]);
    }
    return cast(reshape(listOf(elements), slot(index).shape), type);
}

Value TraceTranslator::listOf(const std::vector<Series>& numbers)
{
    if (std::ranges::all_of(numbers, isSteady)) {
        Ints all;
        for (const Series& number : numbers)
            all.push_back(number.front());
        return m_graph->list(all);
    }
    Values all;
    for (const Series& number : numbers)
        all.push_back(isSteady(number) ? m_graph->list({number.front()}) : sizeFollowing(number));
    return concat(all);
}

Value TraceTranslator::sizeFollowing(const Series& wanted)
{
    std::vector<std::pair<std::size_t, std::int64_t>> places;
    std::vector<Series> candidates;
    const auto consider = [&](std::size_t index) {
        for (std::int64_t axis = 0; axis < std::ssize(slot(index).shape); ++axis) {
            if (Series series = extentsOf(index, axis); !isSteady(series)) {
                places.emplace_back(index, axis);
                candidates.push_back(std::move(series));
            }
        }
    };
    std::ranges::for_each(call().inputs(), consider);
    const std::size_t ownCount = candidates.size();
    for (const auto& [index, value] : m_values)
        consider(index);

    const std::optional<SizeRule> rule = ruleFor(wanted, candidates, ownCount);
    require(rule.has_value(), "is given a number that changes with the input but cannot be derived "
                              "from any tensor's shape");
    const auto [index, axis] = places[rule->dimension];
    Value size = extentOf(m_values.at(index), axis);
    if (rule->factor != 1 || rule->offset != 0)
        size = size * static_cast<double>(rule->factor) + static_cast<double>(rule->offset);
    return rule->cap ? minimum(size, static_cast<double>(*rule->cap)) : size;
}

const Trace::Slot& TraceTranslator::slot(std::size_t index) const
{
    return m_traces.front().slots[index];
}

Series TraceTranslator::extentsOf(std::size_t index, std::int64_t axis) const
{
    Series series;
    for (const Trace& trace : m_traces)
        series.push_back(trace.slots[index].shape.at(static_cast<std::size_t>(axis)));
    return series;
}

std::vector<Series> TraceTranslator::shapeOf(std::size_t index) const
{
    std::vector<Series> shape;
    while (shape.size() < slot(index).shape.size())
        shape.push_back(extentsOf(index, std::ssize(shape)));
    return shape;
}

} // namespace headroom::onnx
