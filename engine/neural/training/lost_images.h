#pragma once

#include "engine/dataset/problem.h"
#include "engine/imaging/fingerprinting.h"
#include "engine/neural/training/supervisor_link.h"

#include <map>
#include <set>

namespace headroom {

/// The images that a run cannot read. It goes on without a few, and waits if many vanish.
class LostImages {
public:
    /// Thrown before anything is learnt from, or scored on, what is left.
    struct TooMany : std::exception {};

    /// Both must outlive it.
    LostImages(const Dataset& dataset, SupervisorLink& link) : m_dataset(dataset), m_link(link) {}

    /// Reports the image once, or throws `TooMany`.
    void add(std::int64_t step, const Problem& problem);

    /// After `TooMany`: pauses the run until most are back, until it is stopped, or until the user
    /// unpauses it to go on without them.
    void await(std::int64_t step);

    std::vector<Path> reported() const { return {m_reported.begin(), m_reported.end()}; }

private:
    bool areTooMany() const;

    const Dataset& m_dataset;
    SupervisorLink& m_link;
    std::map<Path, FileStamp> m_lost;
    std::set<Path> m_forgone; ///< Those that the user has chosen to go on without.
    std::set<Path> m_reported;
    bool m_areTooMany = false; ///< As last found.
};

} // namespace headroom
