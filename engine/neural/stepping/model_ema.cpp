#include "engine/neural/stepping/model_ema.h"

namespace headroom {
namespace {

std::vector<Tensor> valuesOf(const NamedTensors& tensors)
{
    std::vector<Tensor> values(tensors.size());
    std::ranges::transform(tensors, values.begin(), &NamedTensors::value_type::second);
    return values;
}

} // namespace

ModelEma::ModelEma(const NamedTensors& parameters, const Device& device)
    : m_parameters(valuesOf(parameters)), m_averages(parameters, device)
{
    for (const auto& [name, average] : state())
        average.copy_(parameters.at(name).detach());
}

void ModelEma::update(std::int64_t updateNumber, const OffloadBuffer& staging)
{
    const double share = std::max(10 / static_cast<double>(updateNumber + 9), 1.0 / 5000);
    staging.apply(
        {m_parameters}, {valuesOf(state())}, OffloadBuffer::Access::Read,
        [share](const OffloadBuffer::Columns& own, const OffloadBuffer::Columns& averages) {
            torch::_foreach_lerp_(averages[0], own[0], share);
        });
}

void ModelEma::exchange(const OffloadBuffer& staging)
{
    const std::vector<Tensor> averages = valuesOf(state());
    if (!isOffloaded()) {
        for (std::size_t index = 0; index < averages.size(); ++index) {
            const Tensor own = m_parameters[index].data();
            m_parameters[index].set_data(averages[index]);
            averages[index].set_data(own);
        }
        return;
    }
    staging.apply({m_parameters}, {averages}, OffloadBuffer::Access::WriteFirst,
                  [](const OffloadBuffer::Columns& own, const OffloadBuffer::Columns& others) {
                      for (std::size_t index = 0; const Tensor& piece : own[0])
                          std::swap_ranges(piece.data_ptr<float>(),
                                           piece.data_ptr<float>() + piece.numel(),
                                           others[0][index++].data_ptr<float>());
                  });
}

ModelEma::Applied::Applied(ModelEma& average)
    : m_average(average),
      m_staging(average.isOffloaded() ? OffloadBuffer(average.m_parameters.front().device())
                                      : OffloadBuffer())
{
    m_average.exchange(m_staging);
}

} // namespace headroom
