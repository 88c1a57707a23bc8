#include "engine/neural/layers/exact_kernels.h"

#include "engine/neural/layers/cpu_group_norm.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/layers/winograd.h"

namespace headroom {

bool isExactPass()
{
    const std::optional<PassMode>& mode = PassScope::current();
    return mode && mode->device == torch::kCPU && mode->precision == torch::kFloat;
}

Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias,
                   std::int64_t stride, std::int64_t dilation, Padding padding)
{
    const auto marginAlong = [&](std::int64_t axis) {
        return padding == Padding::Same ? dilation * ((weight.size(axis) - 1) / 2) : 0;
    };
    const std::array margin{marginAlong(2), marginAlong(3)};
    const std::int64_t groups = input.size(1) / weight.size(1);
    if (!isExactPass() || !at::hasMKLDNN())
        return torch::conv2d(input, weight, bias, stride, margin, dilation, groups);
    if (stride == 1 && dilation == 1 && padding == Padding::Same && groups == 1 &&
        suitsWinograd(weight))
        return convolutionWithWinogradGradients(input, weight, bias);
    // `conv2d` gives one small image another kernel than it gives several.
    return at::mkldnn_convolution(input, weight, bias, margin, {stride, stride},
                                  {dilation, dilation}, groups);
}

Tensor groupNorm(const Tensor& input, std::int64_t groups, const Tensor& weight, const Tensor& bias,
                 double epsilon, Activation activation)
{
    if (input.is_cuda()) {
        // Autocast would keep an fp32 copy of the input and of the output, and mixed precision
        // would take more memory than fp32. The kernel adds up in fp32 as it is.
        const c10::impl::ExcludeDispatchKeyGuard withoutAutocast(c10::autocast_dispatch_keyset);
        return applyActivation(torch::group_norm(input, groups, weight.to(input.dtype()),
                                                 bias.to(input.dtype()), epsilon),
                               activation);
    }
    if (!isExactPass())
        return applyActivation(torch::group_norm(input, groups, weight, bias, epsilon), activation);
    const bool relu = activation == Activation::Relu;
    return applyActivation(cpuGroupNorm(input, groups, weight, bias, epsilon, relu),
                           relu ? Activation::None : activation);
}

} // namespace headroom
