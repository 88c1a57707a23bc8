#include "engine/neural/training/lost_images.h"

#include "engine/core/files.h"
#include "engine/core/phrases.h"
#include "engine/core/platform.h"
#include "engine/dataset/health.h"

namespace headroom {

LostImages::LostImages(const Dataset& dataset, RunLink& link)
    : m_link(link), m_train(dataset.labelledImages(Split::Train)), m_all(m_train)
{
    std::ranges::copy(dataset.labelledImages(Split::Val), std::back_inserter(m_all));
}

void LostImages::add(std::int64_t step, const Problem& problem)
{
    std::error_code unknown;
    if (m_lost.emplace(problem.file, stampOf(problem.file)).second &&
        !fs::exists(problem.file, unknown)) {
        for (const Image* image : m_all) {
            m_link.pulse();
            if (!fs::exists(image->file, unknown))
                m_lost.emplace(image->file, stampOf(image->file));
        }
    }
    if (areTooMany())
        throw TooMany();
    if (m_reported.insert(problem.file).second)
        m_link.emit(LostImageEvent{
            step, problem.file,
            badInput(problem.message, problem.file, "the run goes on without it").what()});
}

bool LostImages::areTooMany() const
{
    const auto unexpected = std::ranges::count_if(
        m_lost, [this](const auto& lost) { return !m_forgone.contains(lost.first); });
    return areManyLost(static_cast<std::size_t>(unexpected), m_all.size()) ||
           std::ranges::all_of(m_train,
                               [this](const Image* image) { return m_lost.contains(image->file); });
}

void LostImages::await(std::int64_t step, const Path& pauseRequest)
{
    const std::string message = std::format(
        "The run is paused, as {} missing or unusable, such as {}. It goes on by itself once they "
        "are back. If they have moved, stop it, find them and resume it. To go on without them, "
        "unpause it, which is Resume in the window.",
        counted(m_lost.size(), "image is", "images are"), toUtf8(m_lost.begin()->first));
    writeFile(pauseRequest, {});
    Stopwatch sinceLook;
    m_link.holdWhile({step, message}, [&] {
        if (sinceLook.seconds() >= 1) {
            std::erase_if(m_lost, [this](const auto& lost) {
                m_link.pulse();
                return stampOf(lost.first) != lost.second;
            });
            sinceLook.restart();
        }
        return areTooMany() && fs::exists(pauseRequest);
    });
    removeFile(pauseRequest);
    if (m_link.stopRequested())
        return;
    const bool areBack = !areTooMany();
    // Each is tried again, since a fault of the network leaves no mark on the file.
    for (const auto& [file, stamp] : std::exchange(m_lost, {})) {
        if (!areBack)
            m_forgone.insert(file);
    }
    m_link.emit(NoticeEvent{areBack ? "The images are back, and the run goes on."
                                    : "The run goes on without those images."});
}

} // namespace headroom
