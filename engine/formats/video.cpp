#include "engine/formats/video.h"

#include "engine/core/qt_strings.h"
#include "engine/system/child_process.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"
#include "engine/system/process.h"
#include "engine/text/text.h"

#include <QProcess>
#include <QScopeGuard>

#include <set>

namespace headroom {

bool isVideo(const Path& file)
{
    static const std::set<std::string> extensions{".mp4",  ".m4v", ".mov", ".avi",  ".mkv",
                                                  ".webm", ".wmv", ".mpg", ".mpeg", ".mts"};
    std::error_code ignored;
    return extensions.contains(caseFolded(toUtf8(file.extension()))) &&
           fs::is_regular_file(file, ignored);
}

void extractFrames(const Path& video, const Path& folder, std::optional<int> every,
                   const Monitor& monitor)
{
    createFolder(folder);
    QProcess process;
    const auto ending = qScopeGuard([&process] {
        process.kill();
        process.waitForFinished();
    });
    process.setStandardErrorFile(QProcess::nullDevice());
    startChild(process, programFolder() / programName("headroom-video"),
               {"extract", pathToQString(absolutePath(video)), pathToQString(folder),
                QString::number(every.value_or(0))});

    // It prints "done total" as it goes, and last any error.
    QByteArray line;
    for (bool running = true; running;) {
        running = !process.waitForFinished(100) && process.state() != QProcess::NotRunning;
        while (process.canReadLine())
            line = process.readLine().trimmed();
        const QByteArrayList numbers = line.split(' ');
        monitor.advance(
            {"Extracting frames", numbers.first().toLongLong(), numbers.last().toLongLong()});
    }
    if (process.exitStatus() == QProcess::CrashExit)
        throw badInput("the decoder crashed on this video", video);
    if (process.exitCode() != 0)
        throw Error(process.exitCode() == 2 ? Error::Kind::BadInput : Error::Kind::Failed,
                    line.toStdString(), video);
}

} // namespace headroom
