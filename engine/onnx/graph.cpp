#include "engine/onnx/graph.h"

#include <stdexcept>

namespace headroom::onnx {
namespace {

template <typename Number>
Data dataOf(const std::vector<Number>& numbers)
{
    return std::make_shared<std::string>(reinterpret_cast<const char*>(numbers.data()),
                                         numbers.size() * sizeof(Number));
}

Data dataOf(double number, Type type)
{
    switch (type) {
    case Type::Float:
        return dataOf(std::vector{static_cast<float>(number)});
    case Type::Double:
        return dataOf(std::vector{number});
    case Type::Long:
        return dataOf(std::vector{static_cast<std::int64_t>(number)});
    case Type::Byte:
    case Type::Bool:
        return dataOf(std::vector{static_cast<std::uint8_t>(number)});
    case Type::Half:
        break;
    }
    throw std::logic_error("only weights are kept in half precision");
}

} // namespace

Value Graph::newValue(Type type, std::string name)
{
    return {this, name.empty() ? m_prefix + std::to_string(m_valueCount++) : std::move(name), type};
}

Value Graph::addInput(std::string name, Type type, std::vector<Dimension> shape)
{
    m_inputs.push_back({newValue(type, std::move(name)), std::move(shape)});
    return m_inputs.back().value;
}

void Graph::addOutput(std::string name, const Value& value, std::vector<Dimension> shape)
{
    m_outputs.push_back({newValue(value.type, std::move(name)), std::move(shape)});
    m_nodes.push_back({"Identity", {value}, {m_outputs.back().value}});
}

Value Graph::addConstant(Type type, Ints shape, Data data, std::string name)
{
    m_constants.push_back({newValue(type, std::move(name)), std::move(shape), std::move(data)});
    return m_constants.back().value;
}

Values Graph::addNode(std::string operation, Values inputs, Attributes attributes,
                      const std::vector<Type>& results)
{
    Values outputs;
    for (const Type type : results)
        outputs.push_back(newValue(type));
    m_nodes.push_back({std::move(operation), std::move(inputs), outputs, std::move(attributes)});
    return outputs;
}

Value Graph::scalar(double number, Type type, std::string name)
{
    return addConstant(type, {}, dataOf(number, type), std::move(name));
}

Value Graph::list(const Ints& numbers)
{
    return addConstant(Type::Long, {std::ssize(numbers)}, dataOf(numbers));
}

Value Graph::floats(const std::vector<float>& numbers)
{
    return addConstant(Type::Float, {std::ssize(numbers)}, dataOf(numbers));
}

} // namespace headroom::onnx
