#include "engine/system/process.h"

#include "engine/core/qt_strings.h"

#include <QCoreApplication>
#include <QSysInfo>
#include <QThread>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace headroom {

int usableCores()
{
    const int cores = QThread::idealThreadCount();
    double quota = 0;
    double period = 0;
    if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
        return std::min(cores, static_cast<int>(std::ceil(quota / period)));
    return cores;
}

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
