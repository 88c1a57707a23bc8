#pragma once

#include "engine/commands/review/evaluate.h"

#include <list>

namespace headroom::ui {

/// The runs that the Review page has looked at lately, with their predictions. Any thread may use
/// it.
class Examiners {
public:
    using Getter = std::function<RunExaminer&(const Path& run)>;

    /// Calls `work` once no other does, with a way to get at up to two runs.
    template <typename Work>
    auto use(const Monitor& monitor, const Work& work)
    {
        const std::unique_lock turn = monitor.awaitTurn(m_turn, "Waiting for the scores");
        return work(
            Getter([&](const Path& run) -> RunExaminer& { return examinerOf(run, monitor); }));
    }

private:
    struct Entry {
        Path run;
        fs::file_time_type saved;
        RunExaminer examiner;
    };

    RunExaminer& examinerOf(const Path& run, const Monitor& monitor)
    {
        std::error_code none;
        const fs::file_time_type saved =
            std::max(fs::last_write_time(RunFolder::at(run).bestCheckpoint(), none),
                     fs::last_write_time(RunFolder::at(run).lastCheckpoint(), none));
        const auto known = std::ranges::find_if(
            m_entries, [&](const Entry& one) { return one.run == run && one.saved == saved; });
        if (known != m_entries.end())
            m_entries.splice(m_entries.begin(), m_entries, known);
        else
            m_entries.push_front({run, saved, {run, RunExaminer::Predictions::Kept, {}, monitor}});
        if (m_entries.size() > 2)
            m_entries.pop_back();
        return m_entries.front().examiner;
    }

    std::timed_mutex m_turn;
    std::list<Entry> m_entries; ///< The latest first.
};

} // namespace headroom::ui
