#include "engine/neural/layers/exact_kernels.h"
#include "engine/neural/layers/pass_mode.h"
#include "engine/neural/layers/winograd.h"
#include "tests/neural/cases.h"
#include "tests/neural/tensors.h"

namespace headroom::test {
namespace {

using Kernel = std::function<Tensor(const Tensor& input, const Tensor& weight, const Tensor& bias)>;

/// Outside a pass a kernel is LibTorch's, and inside it is ours.
void expectLibTorchsResults(const Kernel& kernel, const Tensor& input, const Tensor& weight,
                            const Tensor& bias)
{
    const auto valueAndGradients = [&] {
        const std::vector leaves{input.detach().requires_grad_(), weight.detach().requires_grad_(),
                                 bias.detach().requires_grad_()};
        const Tensor output = kernel(leaves[0], leaves[1], leaves[2]);
        torch::manual_seed(2);
        output.backward(torch::randn(output.sizes()));
        return std::vector{output, leaves[0].grad(), leaves[1].grad(), leaves[2].grad()};
    };
    const std::vector<Tensor> expected = valueAndGradients();
    const PassScope scope({});
    const std::vector<Tensor> actual = valueAndGradients();
    for (std::size_t index = 0; index < actual.size(); ++index)
        expectBelow(relativeError(actual[index], expected[index]), 1e-4);
    expect(kernel(input.slice(0, 1, 2), weight, bias)[0].equal(actual[0][1]));
}

Tensor randomMaps(torch::IntArrayRef shape)
{
    return (torch::randn(shape) + 2).contiguous(torch::MemoryFormat::ChannelsLast);
}

void theNormIsLibTorchsAndIgnoresOtherImages()
{
    torch::manual_seed(1);
    for (const auto& [channels, activation] : {std::pair(16, Activation::None),
                                               {24, Activation::Relu},
                                               {6, Activation::Relu},
                                               {8, Activation::LeakyRelu}}) {
        const auto norm = [after = activation](const Tensor& input, const Tensor& weight,
                                               const Tensor& bias) {
            return groupNorm(input, 2, weight, bias, 1e-5, after);
        };
        expectLibTorchsResults(norm, randomMaps({3, channels, 37, 41}), torch::randn({channels}),
                               torch::randn({channels}));
    }
}

void winogradsGradientsAreLibTorchs()
{
    const auto convolve = [](const Tensor& input, const Tensor& weight, const Tensor& bias) {
        return convolution(input, weight, bias, 1);
    };
    // Whole tiles, ragged ones in several chunks, and maps smaller than a tile.
    for (const auto& [height, width] : {std::pair(8, 12), {37, 42}, {3, 1}, {1, 1}}) {
        const Tensor weight = torch::randn({48, 32, 3, 3});
        expect(suitsWinograd(weight));
        expectLibTorchsResults(convolve, randomMaps({3, 32, height, width}), weight,
                               torch::randn({48}));
    }
}

} // namespace

std::vector<Case> kernelCases()
{
    return {{"the norm is LibTorch's and ignores other images",
             theNormIsLibTorchsAndIgnoresOtherImages},
            {"Winograd's gradients are LibTorch's", winogradsGradientsAreLibTorchs}};
}

} // namespace headroom::test
