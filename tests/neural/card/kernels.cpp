#include "tests/neural/card/kernels.h"

#include "tests/neural/card/backend.h"
#include "tests/neural/card/memory.h"

#include <set>

namespace headroom::test {
namespace {

using c10::IValue;

constexpr double secondsPerLaunch = 9e-6;

struct State {
    std::mutex mutex; ///< The backward pass has its own thread.
    CardTraits traits;
    CardCounts counts;
    double seconds = 0;
};

State& state()
{
    static State instance;
    return instance;
}

/// `value`, with `change` applied to each tensor in it.
IValue mapped(const IValue& value, const std::function<Tensor(const Tensor&)>& change)
{
    const auto changed = [&](const Tensor& one) { return one.defined() ? change(one) : one; };
    if (value.isTensor())
        return changed(value.toTensor());
    if (value.isTensorList()) {
        c10::List<Tensor> list;
        for (const Tensor& one : value.toTensorVector())
            list.push_back(changed(one));
        return list;
    }
    if (value.isOptionalTensorList()) {
        c10::List<std::optional<Tensor>> list;
        for (const std::optional<Tensor>& one : value.toOptionalTensorVector())
            list.push_back(one ? std::optional(changed(*one)) : one);
        return list;
    }
    return value.isDevice() ? IValue(torch::Device(torch::kCPU)) : value;
}

class Call {
public:
    Call(const c10::OperatorHandle& handle, torch::jit::Stack& stack)
        : m_handle(handle),
          m_name(handle.schema().name().substr(std::string_view("aten::").size())),
          m_arguments(torch::jit::pop(stack, handle.schema().arguments().size()))
    {
    }

    std::vector<IValue> run()
    {
        torch::jit::Stack stack;
        for (const IValue& argument : m_arguments)
            stack.push_back(mapped(argument, [&](const Tensor& tensor) {
                return onHost(tensor, /*isIndex=*/argument.isOptionalTensorList());
            }));
        if (skips())
            stack = zerosOfConvolution(stack);
        else
            m_handle.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
        for (std::size_t index = 0; index < stack.size(); ++index)
            stack[index] = resultOnCard(index, stack[index]);
        count(isConvolution() ? convolve(stack) : 0);
        return stack;
    }

private:
    bool isConvolution() const { return m_name.starts_with("convolution"); }
    bool skips() const { return isConvolution() && state().traits.skipsConvolutions; }

    Tensor onHost(const Tensor& tensor, bool isIndex)
    {
        // Indices from the host are uploaded, and a mask's are counted there.
        m_waits |= isIndex && (tensor.is_cpu() || tensor.scalar_type() == torch::kBool);
        if (tensor.is_cpu()) {
            TORCH_CHECK(isIndex || tensor.dim() == 0 || m_name == "copy_", m_name,
                        " was given tensors on both cuda:0 and the CPU");
            return tensor;
        }
        // As tensor cores do, products add up in fp32. The CPU is also far faster at that.
        const bool isProduct =
            isConvolution() || m_name == "mm" || m_name == "addmm" || m_name == "bmm";
        if (!isProduct || tensor.scalar_type() == torch::kFloat ||
            !m_handle.schema().overload_name().empty())
            return hostViewOf(tensor);
        m_reduced = tensor.scalar_type();
        return skips() ? hostViewOf(tensor) : hostViewOf(tensor).to(torch::kFloat);
    }

    std::vector<IValue> zerosOfConvolution(const std::vector<IValue>& given) const
    {
        const Tensor& weight = given[m_name == "convolution" ? 1 : 2].toTensor();
        if (m_name != "convolution") {
            const c10::List<bool> wanted = given.back().toBoolList();
            return {wanted.get(0) ? torch::zeros_like(given[1].toTensor()) : Tensor(),
                    wanted.get(1) ? torch::zeros_like(weight) : Tensor(),
                    wanted.get(2) ? weight.new_zeros({given[0].toTensor().size(1)}) : Tensor()};
        }
        const Tensor& input = given[0].toTensor();
        const bool transposed = given[6].toBool();
        const std::int64_t stride = given[3].toIntVector().front();
        const auto side = [&](std::int64_t axis) {
            const auto along = [&](const IValue& pair) {
                return axis == 2 ? pair.toIntVector().front() : pair.toIntVector().back();
            };
            const std::int64_t growth =
                2 * along(given[4]) - along(given[5]) * (weight.size(axis) - 1) - 1;
            return transposed ? (input.size(axis) - 1) * stride - growth
                              : (input.size(axis) + growth) / stride + 1;
        };
        const auto format = isChannelsLast(input, weight) ? torch::MemoryFormat::ChannelsLast
                                                          : torch::MemoryFormat::Contiguous;
        return {torch::empty({input.size(0), weight.size(transposed ? 1 : 0), side(2), side(3)},
                             input.options(), format)
                    .zero_()};
    }

    static bool isChannelsLast(const Tensor& input, const Tensor& weight)
    {
        return input.suggest_memory_format() == torch::MemoryFormat::ChannelsLast ||
               weight.suggest_memory_format() == torch::MemoryFormat::ChannelsLast;
    }

    IValue resultOnCard(std::size_t index, const IValue& result) const
    {
        const c10::FunctionSchema& schema = m_handle.schema();
        const c10::AliasInfo* alias = schema.returns()[index].alias_info();
        for (std::size_t place = 0; alias && place < m_arguments.size(); ++place) {
            const c10::AliasInfo* written = schema.arguments()[place].alias_info();
            if (!written || *written != *alias)
                continue;
            if (m_arguments[place].toTensor().is_cuda())
                adopt(m_arguments[place].toTensor(), result.toTensor());
            return m_arguments[place];
        }
        return mapped(result, [this](const Tensor& computed) {
            const Tensor rounded = m_reduced ? computed.to(*m_reduced) : computed;
            if (m_reduced == torch::kHalf && state().traits.fp16GivesNan)
                rounded.fill_(std::nan(""));
            Tensor onCard = torch::empty({0}, rounded.options().device(simulatedPlace));
            adopt(onCard, rounded);
            return onCard;
        });
    }

    /// Takes a workspace as cuDNN does, and returns the seconds that the convolution would take.
    double convolve(const std::vector<IValue>& results) const
    {
        const bool forwards = m_name == "convolution";
        const Tensor& input = m_arguments[forwards ? 0 : 1].toTensor();
        const Tensor& weight = m_arguments[forwards ? 1 : 2].toTensor();
        const Tensor& output = (forwards ? results : m_arguments)[0].toTensor();

        // Its size jumps about with the shape, and where the cap refuses it, there is none.
        const Bytes wanted = (1 + output.size(0) * output.size(2) * weight.size(1) % 47) * mebibyte;
        if (const std::optional<Ledger::Entry> workspace = cardLedger().take(wanted))
            cardLedger().giveBack(*workspace);

        const char* reduced = m_reduced == torch::kHalf ? "fp16" : "bf16";
        return static_cast<double>(output.numel() * weight[0].numel() * (forwards ? 1 : 2)) /
               state().traits.speed(m_reduced ? reduced : "fp32", isChannelsLast(input, weight));
    }

    void count(double seconds)
    {
        static const std::set<std::string> waiting{
            "_local_scalar_dense", "_unique2", "bincount",         "equal",
            "masked_select",       "nonzero",  "repeat_interleave"};
        const std::scoped_lock lock(state().mutex);
        CardCounts& counts = state().counts;
        if (m_name == "copy_") {
            const Tensor& to = m_arguments[0].toTensor();
            const Tensor& from = m_arguments[1].toTensor();
            if (to.is_cuda() != from.is_cuda()) {
                (to.is_cuda() ? counts.uploaded : counts.downloaded) +=
                    static_cast<Bytes>(to.nbytes());
                m_waits = !m_arguments[2].toBool() ||
                          !isPinned((to.is_cuda() ? from : to).storage().data());
            }
        }
        counts.syncs += m_waits || waiting.contains(m_name) ? 1 : 0;
        if (m_name == "resize_")
            return;
        ++counts.launches;
        ++counts.byOperator[m_name];
        state().seconds += secondsPerLaunch + seconds;
    }

    const c10::OperatorHandle& m_handle;
    std::string m_name;
    std::vector<IValue> m_arguments;
    std::optional<torch::Dtype> m_reduced; ///< The type of a product that is not fp32.
    bool m_waits = false;
};

} // namespace

void runOnHost(const c10::OperatorHandle& handle, torch::jit::Stack* stack)
{
    const c10::impl::ExcludeDispatchKeyGuard belowAutograd(
        c10::autograd_dispatch_keyset_with_ADInplaceOrView | c10::autocast_dispatch_keyset);
    const at::DisableRecordFunctionGuard unobserved;
    for (IValue& result : Call(handle, *stack).run())
        stack->push_back(std::move(result));
}

void setCardTraits(CardTraits traits)
{
    state().traits = std::move(traits);
}

CardCounts takeCardCounts()
{
    const std::scoped_lock lock(state().mutex);
    return std::exchange(state().counts, {});
}

double cardSeconds()
{
    const std::scoped_lock lock(state().mutex);
    return state().seconds;
}

} // namespace headroom::test
