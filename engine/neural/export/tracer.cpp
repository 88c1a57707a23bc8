#include "engine/neural/export/tracer.h"

#include "engine/core/error.h"
#include "engine/neural/layers/export_scope.h"

#include <set>

namespace headroom {
namespace {

using onnx::Trace;
using onnx::Type;

Type typeOf(const Tensor& tensor)
{
    static const std::map<torch::Dtype, Type> types{{torch::kFloat, Type::Float},
                                                    {torch::kDouble, Type::Double},
                                                    {torch::kLong, Type::Long},
                                                    {torch::kByte, Type::Byte},
                                                    {torch::kBool, Type::Bool}};
    if (!types.contains(tensor.scalar_type()))
        throw failure(
            c10::str("a network that computes in ", tensor.dtype(), " cannot be exported"));
    return types.at(tensor.scalar_type());
}

std::vector<Tensor> tensorsIn(std::span<const c10::IValue> values)
{
    std::vector<Tensor> tensors;
    for (const c10::IValue& value : values) {
        if (value.isTensor() && value.toTensor().defined())
            tensors.push_back(value.toTensor());
        else if (value.isTensorList())
            std::ranges::copy(value.toTensorVector(), std::back_inserter(tensors));
    }
    return tensors;
}

/// "aten::add_" -> "add"
std::string plainName(std::string_view name)
{
    name.remove_prefix(name.find("::") + 2);
    if (name.ends_with('_') && !name.starts_with('_'))
        name.remove_suffix(1);
    return std::string(name);
}

/// Whether these are called at all depends on how a tensor lies in memory.
bool changesNothing(const std::string& name, const Tensor& input, const Tensor& result)
{
    static const std::set<std::string> names{"alias", "clone", "contiguous", "detach", "to"};
    return names.contains(name) && input.scalar_type() == result.scalar_type();
}

class Tracer {
public:
    /// Data that `earlier` holds already is shared with it.
    Tracer(const std::vector<Tensor>& inputs, const Trace* earlier) : m_earlier(earlier)
    {
        for (const Tensor& input : inputs)
            addSlot(input, Origin::Input);
    }

    void add(const std::string& name, const std::vector<c10::IValue>& arguments,
             const std::vector<c10::IValue>& outputs)
    {
        const std::vector<Tensor> inputs = tensorsIn(arguments);
        const std::vector<Tensor> results = tensorsIn(outputs);
        // `empty` is how a literal begins, and it is filled in unseen.
        Origin origin = inputs.empty() && name != "empty" ? Origin::Computed : Origin::Literal;
        for (const Tensor& input : inputs)
            origin = std::max(origin, originOf(input));
        if (origin == Origin::Literal || results.empty())
            return;
        if (!inputs.empty() && changesNothing(name, inputs[0], results[0])) {
            m_known.insert_or_assign(
                keyOf(results[0]),
                Known{Identity(results[0].getIntrusivePtr()), slotOf(inputs[0]), origin});
            return;
        }
        Trace::Call call{name};
        for (const c10::IValue& argument : arguments)
            call.arguments.push_back(argumentFrom(argument));
        for (const Tensor& result : results)
            call.results.push_back(addSlot(result, origin));
        m_trace.calls.push_back(std::move(call));
    }

    Trace finish(const NamedTensors& outputs)
    {
        for (const auto& [name, output] : outputs)
            m_trace.outputs[name] = slotOf(output);
        return std::move(m_trace);
    }

private:
    enum class Origin { Literal, Computed, Input };

    using Identity = c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;

    struct Known {
        /// Keeps its address from being used again, but not its data alive.
        Identity identity;
        std::size_t slot = 0;
        Origin origin = Origin::Literal;
    };

    static const void* keyOf(const Tensor& tensor) { return tensor.unsafeGetTensorImpl(); }

    Origin originOf(const Tensor& tensor) const
    {
        const auto found = m_known.find(keyOf(tensor));
        return found == m_known.end() ? Origin::Literal : found->second.origin;
    }

    std::size_t slotOf(const Tensor& tensor)
    {
        const auto found = m_known.find(keyOf(tensor));
        return found == m_known.end() ? addSlot(tensor, Origin::Literal) : found->second.slot;
    }

    std::size_t addSlot(const Tensor& tensor, Origin origin)
    {
        const std::size_t index = m_trace.slots.size();
        m_trace.slots.push_back({typeOf(tensor), tensor.sizes().vec(),
                                 origin == Origin::Input ? nullptr : dataOf(tensor, index)});
        m_known.insert_or_assign(keyOf(tensor),
                                 Known{Identity(tensor.getIntrusivePtr()), index, origin});
        return index;
    }

    onnx::Data dataOf(const Tensor& tensor, std::size_t index) const
    {
        const Tensor dense = tensor.contiguous();
        const std::string_view bytes(static_cast<const char*>(dense.const_data_ptr()),
                                     dense.nbytes());
        if (m_earlier && index < m_earlier->slots.size()) {
            if (const onnx::Data& data = m_earlier->slots[index].data; data && *data == bytes)
                return data;
        }
        return std::make_shared<std::string>(bytes);
    }

    Trace::Argument argumentFrom(const c10::IValue& value)
    {
        if (const std::vector<Tensor> tensors = tensorsIn({&value, 1}); !tensors.empty()) {
            Trace::SlotIndices slots;
            for (const Tensor& tensor : tensors)
                slots.push_back(slotOf(tensor));
            return slots;
        }
        if (value.isInt() || value.isBool())
            return onnx::Ints{value.isInt() ? value.toInt() : std::int64_t{value.toBool()}};
        if (value.isIntList())
            return value.toIntVector();
        if (value.isDouble())
            return value.toDouble();
        if (value.isString())
            return value.toStringRef();
        return {};
    }

    const Trace* m_earlier;
    Trace m_trace;
    std::map<const void*, Known> m_known;
};

/// Hands this thread's outermost calls to a tracer, for as long as it lives.
class Observer {
public:
    explicit Observer(Tracer& tracer)
        : m_tracer(tracer),
          m_handle(at::addThreadLocalCallback(at::RecordFunctionCallback(begin, end)
                                                  .needsInputs(true)
                                                  .needsOutputs(true)
                                                  .scopes({at::RecordScope::FUNCTION})))
    {
        current() = this;
    }

    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    ~Observer()
    {
        at::removeCallback(m_handle);
        current() = nullptr;
    }

    /// LibTorch would only log what a callback throws.
    void rethrow() const
    {
        if (m_failure)
            std::rethrow_exception(m_failure);
    }

private:
    static Observer*& current()
    {
        thread_local Observer* observer = nullptr;
        return observer;
    }

    static std::unique_ptr<at::ObserverContext> begin(const at::RecordFunction& call)
    {
        if (Observer* self = current(); self && self->m_depth++ == 0)
            self->m_arguments.assign(call.inputs().begin(), call.inputs().end());
        return nullptr;
    }

    static void end(const at::RecordFunction& call, at::ObserverContext* /*context*/)
    {
        Observer* self = current();
        if (!self)
            return;
        try {
            if (self->m_depth == 1)
                self->m_tracer.add(plainName(call.name()), self->m_arguments, call.outputs());
        } catch (const std::exception&) {
            self->m_failure = std::current_exception();
        }
        --self->m_depth;
    }

    Tracer& m_tracer;
    at::CallbackHandle m_handle;
    int m_depth = 0;
    std::vector<c10::IValue> m_arguments;
    std::exception_ptr m_failure;
};

Trace traceOf(const std::function<NamedTensors()>& function, const std::vector<Tensor>& inputs,
              const Trace* earlier)
{
    const torch::NoGradGuard noGrad;
    const ExportScope exporting;
    Tracer tracer(inputs, earlier);
    NamedTensors outputs;
    {
        const Observer observer(tracer);
        outputs = function();
        observer.rethrow();
    }
    return tracer.finish(outputs);
}

} // namespace

std::vector<Trace> traceCalls(const TensorFunction& function, const std::vector<onnx::Ints>& shapes,
                              const std::function<void()>& beforePass)
{
    std::vector<Trace> traces;
    for (const onnx::Ints& shape : shapes) {
        beforePass();
        const Tensor input = torch::rand(shape) * 255;
        traces.push_back(traceOf([&] { return function(input); }, {input},
                                 traces.empty() ? nullptr : &traces.front()));
    }
    return traces;
}

Trace traceCall(const std::function<NamedTensors()>& function, const std::vector<Tensor>& inputs)
{
    return traceOf(function, inputs, nullptr);
}

} // namespace headroom
