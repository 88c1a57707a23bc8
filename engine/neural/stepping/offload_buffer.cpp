#include "engine/neural/stepping/offload_buffer.h"

#include "engine/planning/plan.h"

namespace headroom {
namespace {

/// Views of the elements as they lie in memory. Given a channels-last tensor itself, the CPU's
/// kernels would allocate a copy in the middle of an update.
OffloadBuffer::Columns flattened(OffloadBuffer::Columns columns)
{
    for (std::vector<Tensor>& column : columns) {
        for (Tensor& dense : column)
            dense = dense.as_strided({dense.numel()}, {1});
    }
    return columns;
}

void append(OffloadBuffer::Columns& bucket, const OffloadBuffer::Columns& all, std::size_t row,
            std::int64_t first, std::int64_t count)
{
    for (std::size_t column = 0; column < all.size(); ++column)
        bucket[column].push_back(all[column][row].narrow(0, first, count));
}

} // namespace

OffloadBuffer::OffloadBuffer(torch::Device card)
    : m_onCard(torch::empty({stagingBytes / 4}, card)),
      m_onHost(torch::empty(m_onCard.sizes(), torch::TensorOptions().pinned_memory(true)))
{
}

void OffloadBuffer::apply(const Columns& own, const Columns& state, Access access,
                          const Work& work) const
{
    if (own.front().empty())
        return;
    const torch::NoGradGuard noGrad;
    const Columns flatOwn = flattened(own);
    const Columns flatState = flattened(state);
    if (own.front().front().device() == state.front().front().device()) {
        work(flatOwn, flatState);
        return;
    }

    const std::int64_t capacity = m_onCard.numel() / std::ssize(own);
    Columns ownPieces(own.size());
    Columns statePieces(state.size());
    std::int64_t filled = 0;
    for (std::size_t row = 0; row < own.front().size(); ++row) {
        const std::int64_t length = own.front()[row].numel();
        for (std::int64_t first = 0; first < length; first += capacity) {
            const std::int64_t count = std::min(capacity, length - first);
            if (filled + count > capacity) {
                applyToBucket(std::exchange(ownPieces, Columns(own.size())),
                              std::exchange(statePieces, Columns(state.size())), access, work);
                filled = 0;
            }
            append(ownPieces, flatOwn, row, first, count);
            append(statePieces, flatState, row, first, count);
            filled += count;
        }
    }
    applyToBucket(ownPieces, statePieces, access, work);
}

void OffloadBuffer::applyToBucket(const Columns& own, const Columns& state, Access access,
                                  const Work& work) const
{
    std::vector<std::int64_t> lengths(own.front().size());
    std::ranges::transform(own.front(), lengths.begin(), &Tensor::numel);
    const std::int64_t perColumn = c10::sum_integers(lengths);
    const auto columnOf = [perColumn](const Tensor& room, std::int64_t index) {
        return room.narrow(0, index * perColumn, perColumn);
    };

    Columns mirrors;
    for (const std::vector<Tensor>& column : own) {
        Tensor packed = columnOf(m_onCard, std::ssize(mirrors));
        torch::cat_out(packed, column);
        mirrors.push_back(columnOf(m_onHost, std::ssize(mirrors)).split_with_sizes(lengths));
    }
    const std::int64_t total = std::ssize(own) * perColumn;
    m_onHost.narrow(0, 0, total).copy_(m_onCard.narrow(0, 0, total));
    work(mirrors, state);
    if (access == Access::Read)
        return;
    // The next bucket's download queues behind this, so the host cannot overwrite it too early.
    const Tensor changed =
        columnOf(m_onCard, 0).copy_(columnOf(m_onHost, 0), /*non_blocking=*/true);
    torch::_foreach_copy_(own.front(), changed.split_with_sizes(lengths));
}

} // namespace headroom
