#include "engine/system/child_process.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"
#include "engine/system/platform.h"

#include <QProcess>

#include <csignal>

namespace headroom {

void startChild(QProcess& child, const Path& program, const QStringList& arguments)
{
    // Ctrl+C would reach the child too, perhaps while it still loads its libraries.
#ifdef Q_OS_WIN
    child.setCreateProcessArgumentsModifier([](QProcess::CreateProcessArguments* creation) {
        constexpr unsigned long createNoWindow = 0x0800'0000;
        creation->flags |= createNoWindow;
    });
#else
    child.setChildProcessModifier([] { std::signal(SIGINT, SIG_IGN); });
#endif
    child.start(pathToQString(program), arguments);
    if (!child.waitForStarted(-1))
        throw failure("cannot start this program (" + child.errorString().toStdString() + ')',
                      program, "install Headroom again");
    tieToThisProcess(child.processId());
}

} // namespace headroom
