#include "engine/neural/models/detr/class_adapter.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/neural/layers/transfer.h"

namespace headroom::detr {
namespace {

/// How much of each COCO category's probability goes to each class and to the background.
Tensor sharesOfCoco(std::span<const std::string> classes)
{
    const std::vector<std::int64_t> ids = cocoCategoryIds();
    const Tensor shares = torch::zeros({std::ssize(classes) + 1, cocoCategories});
    std::vector<std::int64_t> newcomers;
    for (std::int64_t label = 0; label < std::ssize(classes); ++label) {
        if (const auto known =
                indexOfClass(cocoClasses(), classes[static_cast<std::size_t>(label)]))
            shares[label][ids[*known]] = 1;
        else
            newcomers.push_back(label);
    }
    const Tensor left = (shares.sum(0) == 0).to(torch::kFloat);
    left[-1] = 0;
    for (const std::int64_t label : newcomers)
        shares[label] = left / static_cast<double>(newcomers.size() + 1);
    shares[-1] = (1 - shares.sum(0)).clamp_min(0);
    return shares;
}

} // namespace

ClassAdapter::ClassAdapter(std::int64_t width, std::span<const std::string> classes)
    : m_shares(sharesOfCoco(classes))
{
    if (std::ranges::equal(classes, cocoClasses()))
        return;
    register_buffer("shares", m_shares);
    m_correction = addChild<Linear>(*this, "correction", width, std::ssize(classes) + 1, 0.0);
}

Tensor ClassAdapter::forward(const Tensor& queries, const Tensor& cocoLogits) const
{
    // Half precision would flush the small probabilities to zero.
    const c10::impl::ExcludeDispatchKeyGuard withoutAutocast(c10::autocast_dispatch_keyset);
    constexpr double leastProbability = 1e-12;
    const Tensor shares = isAsPublished() ? upload(m_shares, queries.device()) : m_shares;
    const Tensor prior = torch::linear(cocoLogits.to(torch::kFloat).softmax(2), shares,
                                       shares.new_zeros({shares.size(0)}) + leastProbability)
                             .log();
    return isAsPublished() ? prior : prior + m_correction->forward(queries.to(torch::kFloat));
}

std::vector<Tensor> ClassAdapter::classTensors() const
{
    std::vector<Tensor> tensors = parameters();
    std::ranges::copy(buffers(), std::back_inserter(tensors));
    return tensors;
}

} // namespace headroom::detr
