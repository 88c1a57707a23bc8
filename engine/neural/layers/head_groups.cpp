#include "engine/neural/layers/head_groups.h"

#include "engine/neural/layers/pass_mode.h"

#include <torch/csrc/autograd/custom_function.h>

namespace headroom {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Zero, whose backward pass hands `input` a gradient that was worked out before.
struct KnownGradient : torch::autograd::Function<KnownGradient> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& gradient)
    {
        context->save_for_backward({gradient});
        return torch::zeros({}, input.options().dtype(torch::kFloat));
    }

    static variable_list backward(AutogradContext* context, const variable_list& /*gradients*/)
    {
        return {context->get_saved_variables().front(), {}};
    }
};

NamedTensors sumAndDifferentiate(const std::vector<Tensor>& inputs, std::span<const Target> targets,
                                 const GroupLosses& losses, PassMode mode)
{
    std::vector<Tensor> gradients(inputs.size());
    std::ranges::transform(inputs, gradients.begin(), [](const Tensor& input) {
        return input.requires_grad() ? torch::zeros_like(input) : Tensor();
    });

    NamedTensors sums;
    for (std::int64_t first = 0; first < std::ssize(targets); first += mode.headBatch) {
        const std::int64_t count = std::min(mode.headBatch, std::ssize(targets) - first);
        std::vector<Tensor> leaves;
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            Tensor& leaf =
                leaves.emplace_back(inputs[index].detach().narrow(0, first, count).detach());
            if (gradients[index].defined())
                leaf.requires_grad_().mutable_grad() = gradients[index].narrow(0, first, count);
        }
        accumulate(
            sums, differentiated(losses(leaves, targets.subspan(static_cast<std::size_t>(first),
                                                                static_cast<std::size_t>(count)))));
    }

    Tensor& carrier = sums.begin()->second;
    carrier.requires_grad_();
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (gradients[index].defined())
            carrier = carrier + KnownGradient::apply(inputs[index], gradients[index]);
    }
    return sums;
}

} // namespace

NamedTensors sumOverGroups(const std::vector<Tensor>& inputs, std::span<const Target> targets,
                           const GroupLosses& losses)
{
    RECORD_USER_SCOPE("loss");
    if (PassScope::current() && torch::GradMode::is_enabled())
        return sumAndDifferentiate(inputs, targets, losses, *PassScope::current());
    return losses(inputs, targets);
}

NamedTensors sumOverParts(const Tensor& input, std::int64_t count,
                          const std::function<NamedTensors(const Tensor&, std::int64_t)>& losses)
{
    const bool trains = PassScope::current() && torch::GradMode::is_enabled();
    const Tensor leaf = trains ? input.detach().requires_grad_() : input;
    NamedTensors sums;
    for (std::int64_t part = 0; part < count; ++part)
        accumulate(sums, differentiated(losses(leaf, part)));
    if (Tensor& carrier = sums.begin()->second; trains)
        carrier = carrier + KnownGradient::apply(input, leaf.grad());
    return sums;
}

NamedTensors differentiated(NamedTensors terms)
{
    const std::optional<PassMode> mode = PassScope::current();
    if (!mode || !torch::GradMode::is_enabled())
        return terms;
    const PassScope withoutAutocast({mode->device});
    if (const Tensor total = totalOf(terms); total.requires_grad())
        (total * mode->lossScale).backward();
    for (auto& [name, term] : terms)
        term = term.detach();
    return terms;
}

void accumulate(NamedTensors& sums, const NamedTensors& terms)
{
    for (const auto& [name, term] : terms) {
        Tensor& sum = sums[name];
        sum = sum.defined() ? sum + term : term;
    }
}

Tensor totalOf(const NamedTensors& terms)
{
    Tensor total;
    for (const auto& [name, term] : terms)
        total = total.defined() ? total + term : term;
    return total;
}

} // namespace headroom
