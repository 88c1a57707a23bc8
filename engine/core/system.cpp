#include "engine/core/system.h"

#include "engine/core/qt_strings.h"

#include <QCoreApplication>
#include <QSysInfo>
#include <QThread>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>

#ifdef _WIN32
#include <windows.h>

#include <io.h>
#else
#include <unistd.h>
#endif

namespace headroom {

#ifdef _WIN32

int usableCores()
{
    return QThread::idealThreadCount();
}

bool errorStreamIsTerminal()
{
    return _isatty(_fileno(stderr)) != 0;
}

void keepAwake()
{
    SetThreadExecutionState(ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
}

#else

int usableCores()
{
    const int cores = QThread::idealThreadCount();
    double quota = 0;
    double period = 0;
    if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
        return std::min(cores, static_cast<int>(std::ceil(quota / period)));
    return cores;
}

bool errorStreamIsTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

void keepAwake() {}

#endif

std::int64_t processId()
{
    return QCoreApplication::applicationPid();
}

Path programFolder()
{
    return toPath(QCoreApplication::applicationDirPath());
}

std::string systemName()
{
    return QSysInfo::prettyProductName().toStdString();
}

} // namespace headroom
