#include "engine/neural/layers/exact_kernels.h"

#include "engine/neural/layers/pass_mode.h"

#include <torch/csrc/autograd/custom_function.h>

namespace headroom {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Channels that are summed side by side, which the compiler turns into vector instructions.
constexpr std::size_t usualLanes = 8;
/// Pixels that are summed in single precision.
constexpr std::size_t pixelsPerRun = 32;

bool isExactPass()
{
    const std::optional<PassMode>& mode = PassScope::current();
    return mode && mode->device == torch::kCPU && mode->precision == torch::kFloat;
}

/// Adds each channel's values and their squares. `image` is [pixels, channels].
template <std::size_t Lanes>
void addMoments(std::span<const float> image, std::span<double> sums, std::span<double> squares)
{
    const std::size_t channels = sums.size();
    for (std::size_t begin = 0; begin < image.size(); begin += pixelsPerRun * channels) {
        const std::size_t end = std::min(begin + pixelsPerRun * channels, image.size());
        for (std::size_t channel = 0; channel < channels; channel += Lanes) {
            std::array<float, Lanes> sum{};
            std::array<float, Lanes> square{};
            for (std::size_t at = begin + channel; at < end; at += channels) {
                for (std::size_t lane = 0; lane < Lanes; ++lane) {
                    sum[lane] += image[at + lane];
                    square[lane] += image[at + lane] * image[at + lane];
                }
            }
            for (std::size_t lane = 0; lane < Lanes; ++lane) {
                sums[channel + lane] += sum[lane];
                squares[channel + lane] += square[lane];
            }
        }
    }
}

/// Each group's mean and inverse deviation. LibTorch's own sums depend on where in the batch its
/// threads divide the work. Channels-last [N, C, H, W] -> [N, groups], [N, groups]
std::pair<Tensor, Tensor> statisticsOf(const Tensor& input, std::int64_t groups, double epsilon)
{
    const std::int64_t images = input.size(0);
    const Tensor moments = torch::zeros({2, images, input.size(1)}, torch::kDouble);
    const auto row = [&](std::int64_t moment, std::int64_t image) {
        return std::span(moments[moment][image].data_ptr<double>(),
                         static_cast<std::size_t>(input.size(1)));
    };
    const auto add = input.size(1) % usualLanes == 0 ? addMoments<usualLanes> : addMoments<1>;
    for (std::int64_t image = 0; image < images; ++image)
        add({input[image].const_data_ptr<float>(),
             static_cast<std::size_t>(input.numel() / images)},
            row(0, image), row(1, image));

    const Tensor means =
        moments.view({2, images, groups, -1}).sum(3) / (input.numel() / images / groups);
    const Tensor variance = (means[1] - means[0].square()).clamp_min(0);
    return {means[0].to(torch::kFloat), (variance + epsilon).rsqrt().to(torch::kFloat)};
}

struct ExactGroupNorm : torch::autograd::Function<ExactGroupNorm> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                          const Tensor& bias, std::int64_t groups, double epsilon)
    {
        const auto [mean, inverseDeviation] = statisticsOf(input, groups, epsilon);
        context->save_for_backward({input, mean, inverseDeviation, weight});
        const Tensor scale = inverseDeviation.unsqueeze(2) * weight.view({groups, -1});
        const Tensor shift = bias.view({groups, -1}) - mean.unsqueeze(2) * scale;
        const std::array<std::int64_t, 4> perChannel{input.size(0), input.size(1), 1, 1};
        return (input * scale.view(perChannel)).add_(shift.view(perChannel));
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradients)
    {
        const variable_list saved = context->get_saved_variables();
        const Tensor& input = saved[0];
        const auto [ofInput, ofWeight, ofBias] = at::native_group_norm_backward(
            gradients[0].contiguous(torch::MemoryFormat::ChannelsLast), input, saved[1], saved[2],
            saved[3], input.size(0), input.size(1), input.size(2) * input.size(3), saved[1].size(1),
            {true, true, true});
        return {ofInput, ofWeight, ofBias, {}, {}};
    }
};

} // namespace

Tensor convolution(const Tensor& input, const Tensor& weight, const Tensor& bias,
                   std::int64_t stride)
{
    const std::int64_t padding = (weight.size(-1) - 1) / 2;
    const std::int64_t groups = input.size(1) / weight.size(1);
    // `conv2d` gives one small image another kernel than it gives several.
    if (isExactPass() && at::hasMKLDNN())
        return at::mkldnn_convolution(input, weight, bias, {padding, padding}, {stride, stride},
                                      {1, 1}, groups);
    return torch::conv2d(input, weight, bias, stride, padding, 1, groups);
}

Tensor groupNorm(const Tensor& input, std::int64_t groups, const Tensor& weight, const Tensor& bias,
                 double epsilon)
{
    if (isExactPass())
        return ExactGroupNorm::apply(input.contiguous(torch::MemoryFormat::ChannelsLast), weight,
                                     bias, groups, epsilon);
    return torch::group_norm(input, groups, weight, bias, epsilon);
}

} // namespace headroom
