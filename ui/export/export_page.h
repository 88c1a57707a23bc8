#pragma once

#include "ui/document/document.h"

#include <QWidget>

namespace headroom::ui {

class Banner;

/// The ways to take something out of a project.
class ExportPage : public QWidget {
    Q_OBJECT

public:
    explicit ExportPage(Document& document, QWidget* parent = nullptr);

private:
    /// Writes the project into a folder, and returns how many images that held.
    using Writer =
        std::function<std::size_t(const Path& project, const Path& folder, const Monitor&)>;

    QWidget* makeChoice(const char* name, const QString& title, const QString& explanation,
                        const std::function<void()>& slot);
    /// Asks where, and writes into a new folder there that is named after the project and `suffix`.
    void writeOut(const std::string& suffix, const Writer& write);

    Document& m_document;
    Banner* m_banner;
    BackgroundTask m_task;
};

} // namespace headroom::ui
