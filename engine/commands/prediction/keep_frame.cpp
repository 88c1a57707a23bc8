#include "engine/commands/prediction/keep_frame.h"

#include "engine/core/error.h"
#include "engine/formats/source.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/video_stream.h"
#include "engine/system/files.h"

#include <format>

namespace headroom {

Path keepFrame(const FrameResult& result, const Path& project)
{
    if (!result.frame)
        return result.file;
    // Cameras give many videos the same name.
    const std::string video =
        std::format("{} {:x}", toUtf8(result.file.stem()), fs::file_size(result.file));
    Path file = project / copiesFolderName / pathFromUtf8(video) /
                std::format("frame_{:06}.jpg", *result.frame);
    if (fs::exists(file))
        return file;
    const std::optional<VideoFrame> frame =
        VideoReader(result.file, VideoReader::Seeking::Quick).frameAt(*result.frame);
    if (!frame)
        throw badInput("this frame cannot be decoded", result.file);
    createFolder(file.parent_path());
    writeImage(file, frame->rgb);
    return file;
}

} // namespace headroom
