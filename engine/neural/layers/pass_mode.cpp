#include "engine/neural/layers/pass_mode.h"

#include <ATen/autocast_mode.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

namespace headroom {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

thread_local std::optional<PassMode> currentMode;

void enter(const std::optional<PassMode>& mode)
{
    if (currentMode)
        at::autocast::set_autocast_enabled(currentMode->device, false);
    currentMode = mode;
    if (!mode || mode->precision == torch::kFloat)
        return;
    at::autocast::set_autocast_enabled(mode->device, true);
    at::autocast::set_autocast_dtype(mode->device, mode->precision);
    // The cache would go on serving weights that the optimiser has changed.
    at::autocast::set_autocast_cache_enabled(false);
}

struct Replay : torch::CustomClassHolder {
    Replay(Segment function, const PassMode& outer)
        : segment(std::move(function)), mode{outer.device, outer.precision}
    {
    }

    Tensor operator()(const Tensor& input) const
    {
        const PassScope scope(mode);
        return segment(input);
    }

    Segment segment;
    PassMode mode;
};

struct Recomputed : torch::autograd::Function<Recomputed> {
    /// `anchor` requires a gradient, so that the parameters get theirs even if `input` needs none.
    static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& /*anchor*/,
                          const c10::intrusive_ptr<Replay>& replay)
    {
        context->save_for_backward({input});
        context->saved_data["replay"] = c10::IValue::make_capsule(replay);
        return (*replay)(input);
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradients)
    {
        const auto replay =
            c10::static_intrusive_pointer_cast<Replay>(context->saved_data["replay"].toCapsule());
        const Tensor saved = context->get_saved_variables().front();
        const Tensor input = saved.detach().requires_grad_(saved.requires_grad());
        const torch::AutoGradMode recording(true);
        torch::autograd::backward({(*replay)(input)}, gradients);
        return {input.grad(), {}, {}};
    }
};

} // namespace

torch::Dtype dtypeOf(Precision precision)
{
    if (precision == Precision::Fp32)
        return torch::kFloat;
    return precision == Precision::Fp16 ? torch::kHalf : torch::kBFloat16;
}

PassScope::PassScope(const PassMode& mode) : m_outer(currentMode)
{
    enter(mode);
}

PassScope::~PassScope()
{
    enter(m_outer);
}

const std::optional<PassMode>& PassScope::current()
{
    return currentMode;
}

Tensor recomputable(const torch::nn::Module& owner, const Tensor& input, Segment segment)
{
    if (!currentMode || !currentMode->recompute || !torch::GradMode::is_enabled())
        return segment(input);
    if (!input.requires_grad() && std::ranges::none_of(owner.parameters(), &Tensor::requires_grad))
        return segment(input);
    return Recomputed::apply(input, torch::empty({0}, input.options()).requires_grad_(),
                             c10::make_intrusive<Replay>(std::move(segment), *currentMode));
}

} // namespace headroom
