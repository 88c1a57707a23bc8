#include "engine/neural/stepping/muon.h"

namespace headroom {
namespace {

constexpr std::int64_t fewestInputs = 8;
constexpr std::int64_t mostRows = 256;
constexpr std::int64_t elementsPerBatch = 1 << 19;

/// [N, rows, rows] -> [N, rows, rows]
Tensor newtonSchulz(Tensor gram)
{
    // Each round maps a singular value s to s (a + b s² + c s⁴).
    constexpr int rounds = 5;
    constexpr double a = 3.4445;
    constexpr double b = -4.775;
    constexpr double c = 2.0315;

    const Tensor squaredNorm = gram.diagonal(0, 1, 2).sum(1).clamp_min(1e-24).view({-1, 1, 1});
    gram.div_(squaredNorm);
    Tensor product;
    for (int round = 1; round <= rounds; ++round) {
        const Tensor factor = torch::baddbmm(gram, gram, gram, b, c);
        factor.diagonal(0, 1, 2).add_(a);
        product = product.defined() ? factor.bmm(product) : factor;
        if (round < rounds)
            gram = factor.bmm(gram).bmm(factor);
    }
    return product.mul_(squaredNorm.rsqrt());
}

} // namespace

std::set<std::string> kernelsForMuon(const NamedTensors& state)
{
    std::set<std::string> names;
    for (const auto& [name, tensor] : state) {
        if (tensor.requires_grad() && tensor.dim() == 4 && tensor.size(1) >= fewestInputs &&
            asWideMatrix(tensor).size(0) <= mostRows &&
            state.contains(name.substr(0, name.rfind('.') + 1) + "norm_weight"))
            names.insert(name);
    }
    return names;
}

Tensor asWideMatrix(const Tensor& kernel)
{
    const std::int64_t fanIn = kernel.numel() / kernel.size(0);
    const Tensor matrix = kernel.detach().as_strided({kernel.size(0), fanIn}, {fanIn, 1});
    return kernel.size(0) > fanIn ? matrix.t() : matrix;
}

std::vector<Tensor> orthogonalisersOf(const std::vector<Tensor>& matrices)
{
    std::map<std::int64_t, std::vector<std::size_t>> byRows;
    for (std::size_t index = 0; index < matrices.size(); ++index)
        byRows[matrices[index].size(0)].push_back(index);

    std::vector<Tensor> result(matrices.size());
    for (const auto& [rows, all] : byRows) {
        const auto most = static_cast<std::size_t>(elementsPerBatch / (rows * rows));
        for (std::size_t first = 0; first < all.size(); first += most) {
            const auto batch = std::span(all).subspan(first, std::min(most, all.size() - first));
            std::vector<Tensor> grams;
            for (const std::size_t index : batch)
                grams.push_back(matrices[index].mm(matrices[index].t()));
            Tensor stacked = torch::stack(std::exchange(grams, {}));
            const Tensor found = newtonSchulz(std::move(stacked));
            for (std::int64_t place = 0; const std::size_t index : batch)
                result[index] = found[place++];
        }
    }
    return result;
}

} // namespace headroom
