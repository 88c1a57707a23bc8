#pragma once

#include "engine/commands/prediction/frame_result.h"

#include <memory>

namespace headroom {

/// Results in a temporary file, so that a long video's take no memory. Any thread may use it.
class ResultLog {
public:
    ResultLog();
    ~ResultLog();

    void append(const FrameResult& result);
    std::size_t size() const;
    FrameResult at(std::size_t index) const;

private:
    struct File;

    std::unique_ptr<File> m_file;
};

} // namespace headroom
