#include "engine/neural/training/lost_images.h"

#include "engine/dataset/health.h"
#include "engine/text/phrases.h"

namespace headroom {

void LostImages::add(std::int64_t step, const Problem& problem)
{
    if (m_lost.contains(problem.file) && m_reported.contains(problem.file) && !m_areTooMany)
        return;
    std::error_code unknown;
    if (m_lost.emplace(problem.file, stampOf(problem.file)).second &&
        !fs::exists(problem.file, unknown)) {
        for (const Split split : {Split::Train, Split::Val}) {
            for (const Image* image : m_dataset.labelledImages(split)) {
                m_link.pulse();
                if (!fs::exists(image->file, unknown))
                    m_lost.emplace(image->file, stampOf(image->file));
            }
        }
    }
    m_areTooMany = areTooMany();
    if (m_areTooMany)
        throw TooMany();
    if (m_reported.insert(problem.file).second)
        m_link.emit(LostImageEvent{
            step, problem.file,
            badInput(problem.message, problem.file, "the run continues without it").what()});
}

bool LostImages::areTooMany() const
{
    const auto isLost = [this](const Image* image) { return m_lost.contains(image->file); };
    return std::ranges::all_of(m_dataset.labelledImages(Split::Train), isLost) ||
           areManyLost(m_dataset, [&](const Image& image) {
               return isLost(&image) && !m_forgone.contains(image.file);
           });
}

void LostImages::await(std::int64_t step)
{
    const std::string message = std::format(
        "The run is paused, as {} missing or unusable, such as {}. It continues automatically once "
        "they are back. If they have moved, stop the run, find them with File > Find moved images "
        "(headroom relink) and resume it. To continue without them, press Resume on the Train page "
        "(headroom unpause).",
        counted(m_lost.size(), "image is", "images are"), toUtf8(m_lost.begin()->first));
    m_link.requestPause(true);
    Stopwatch sinceLook;
    m_link.holdWhile({step, message}, [&] {
        if (sinceLook.seconds() >= 1) {
            std::erase_if(m_lost, [this](const auto& lost) {
                m_link.pulse();
                return stampOf(lost.first) != lost.second;
            });
            sinceLook.restart();
        }
        return areTooMany() && m_link.control().paused;
    });
    m_link.requestPause(false);
    if (m_link.stopRequested())
        return;
    const bool areBack = !areTooMany();
    // Each is tried again, since a fault of the network leaves no mark on the file.
    for (const auto& [file, stamp] : std::exchange(m_lost, {})) {
        if (!areBack)
            m_forgone.insert(file);
    }
    m_link.emit(NoticeEvent{areBack ? "The images are back, and the run continues."
                                    : "The run continues without those images."});
}

} // namespace headroom
