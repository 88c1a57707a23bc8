#pragma once

#include "engine/core/units.h"

#include <algorithm>

namespace headroom {

/// Follows what a process's working set would be if Windows had never trimmed it.
///
/// Windows pages a process out when memory is short, and a size read then would say that it needs
/// next to nothing. Its committed size is never trimmed, but leaves out code, and counts untouched
/// pages and a card's memory. So this falls only as far as the committed size does.
class WorkingSetEstimate {
public:
    Bytes update(Bytes workingSet, Bytes committed)
    {
        const Bytes growth = committed - m_committed;
        const Bytes touched = std::max<Bytes>(workingSet - m_workingSet, 0);
        m_size = std::max(workingSet, m_size + std::min(growth, touched));
        m_peak = std::max(m_peak, m_size);
        m_workingSet = workingSet;
        m_committed = committed;
        return m_size;
    }

    Bytes peak() const { return m_peak; }

private:
    Bytes m_workingSet = 0;
    Bytes m_committed = 0;
    Bytes m_size = 0;
    Bytes m_peak = 0;
};

} // namespace headroom
