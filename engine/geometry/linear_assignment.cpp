#include "engine/geometry/linear_assignment.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace headroom {
namespace {

constexpr std::size_t nobody = std::numeric_limits<std::size_t>::max();

/// The Hungarian method by shortest augmenting paths (Jonker and Volgenant, 1987). Bidders are the
/// shorter side. Prices keep every cost non-negative, so that Dijkstra's search finds the paths.
template <typename Cost>
class HungarianSolver {
public:
    HungarianSolver(std::size_t bidders, std::size_t items, Cost cost)
        : m_cost(cost), m_itemOf(bidders, nobody), m_ownerOf(items, nobody), m_discount(items)
    {
        for (std::size_t bidder = 0; bidder < bidders; ++bidder)
            admit(bidder);
    }

    const std::vector<std::size_t>& itemOfEachBidder() const { return m_itemOf; }

private:
    double priceFor(std::size_t bidder, std::size_t item) const
    {
        return m_cost(bidder, item) - m_discount[item];
    }

    void admit(std::size_t newcomer)
    {
        std::vector<double> distance(m_ownerOf.size(), std::numeric_limits<double>::infinity());
        std::vector<std::size_t> reachedBy(m_ownerOf.size());
        std::vector<std::size_t> items(m_ownerOf.size()); // The open ones, then the settled ones.
        std::iota(items.begin(), items.end(), 0);

        std::span open(items);
        std::size_t item = nobody;
        double soFar = 0;
        for (std::size_t bidder = newcomer; bidder != nobody;) {
            for (const std::size_t other : open) {
                if (const double total = soFar + priceFor(bidder, other); total < distance[other]) {
                    distance[other] = total;
                    reachedBy[other] = bidder;
                }
            }
            std::swap(*std::ranges::min_element(open, {}, [&](auto at) { return distance[at]; }),
                      open.back());
            item = open.back();
            open = open.first(open.size() - 1);
            bidder = m_ownerOf[item];
            if (bidder != nobody)
                soFar = distance[item] - priceFor(bidder, item);
        }

        for (const std::size_t settled : std::span(items).subspan(open.size()))
            m_discount[settled] += distance[settled] - distance[item];
        while (item != nobody) {
            m_ownerOf[item] = reachedBy[item];
            item = std::exchange(m_itemOf[reachedBy[item]], item);
        }
    }

    Cost m_cost;
    std::vector<std::size_t> m_itemOf;
    std::vector<std::size_t> m_ownerOf;
    std::vector<double> m_discount;
};

} // namespace

std::vector<std::pair<std::size_t, std::size_t>> linearSumAssignment(std::span<const float> costs,
                                                                     std::size_t columns)
{
    const std::size_t rows = columns > 0 ? costs.size() / columns : 0;
    const bool rowsBid = rows <= columns;
    const auto cell = [rowsBid](std::size_t bidder, std::size_t item) {
        return rowsBid ? std::pair(bidder, item) : std::pair(item, bidder);
    };
    const HungarianSolver market(std::min(rows, columns), std::max(rows, columns),
                                 [&](std::size_t bidder, std::size_t item) {
                                     const auto [row, column] = cell(bidder, item);
                                     return static_cast<double>(costs[row * columns + column]);
                                 });

    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (const std::size_t item : market.itemOfEachBidder())
        pairs.push_back(cell(pairs.size(), item));
    std::ranges::sort(pairs);
    return pairs;
}

} // namespace headroom
