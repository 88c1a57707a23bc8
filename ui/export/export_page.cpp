#include "ui/export/export_page.h"

#include "engine/commands/project/backup.h"
#include "engine/system/files.h"
#include "ui/export/model_export_panel.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/task_indicator.h"

#include <QComboBox>
#include <QCommandLinkButton>

namespace headroom::ui {

ExportPage::ExportPage(Document& document, QWidget* parent)
    : QWidget(parent), m_document(document), m_banner(new Banner)
{
    auto* format = new QComboBox;
    format->setObjectName("exportFormat");
    format->setAccessibleName(tr("Label format"));
    for (const auto& [name, title] : exportFormats())
        format->addItem(toQString(title), toQString(name));
    QWidget* labels = makeChoice(
        "exportLabels", tr("Export the labels…"),
        tr("Labels and copies of the labelled images, by split, for other tools."), [this, format] {
            const std::string name = format->currentData().toString().toStdString();
            writeOut(name, [name](const Path& project, const Path& folder, const Monitor& monitor) {
                return exportDataset(project, {name}, folder, monitor).images;
            });
        });
    QWidget* backup =
        makeChoice("backUp", tr("Back up the project…"),
                   tr("Labels, images and runs in one folder that opens on any computer."),
                   [this] { writeOut(tr("backup").toStdString(), backUpProject); });
    auto* data = new QGroupBox(tr("Labels and project"));
    data->setLayout(column({row({plainLabel(tr("Label format")), format, {}}),
                            labels,
                            backup,
                            new TaskIndicator(m_task),
                            {}}));
    data->layout()->setContentsMargins(12, 12, 12, 12);
    setLayout(
        column({m_banner, {row({{new ModelExportPanel(document, *m_banner), 3}, {data, 2}}), 1}}));
    connect(&m_task, &BackgroundTask::noticed, m_banner, &Banner::showNotice);
    connect(&m_task, &BackgroundTask::failed, m_banner, &Banner::showError);
}

QWidget* ExportPage::makeChoice(const char* name, const QString& title, const QString& explanation,
                                const std::function<void()>& slot)
{
    auto* choice = new QCommandLinkButton(title, explanation);
    choice->setObjectName(name);
    choice->setIcon(QIcon(":/icons/export.svg"));
    choice->setIconSize({28, 28});
    connect(&m_task, &BackgroundTask::runningChanged, choice, &QWidget::setDisabled);
    connect(choice, &QCommandLinkButton::clicked, this, slot);
    return choice;
}

void ExportPage::writeOut(const std::string& suffix, const Writer& write)
{
    askForFolder(this, tr("Choose where to create the new folder"),
                 [this, suffix, write](const Path& place) {
                     const Path project = m_document.folder();
                     const Path folder =
                         unusedFolder(place, toUtf8(project.filename()) + ' ' + suffix);
                     m_banner->dismiss();
                     m_task.start([=](const Monitor& monitor) {
                         const std::size_t images = write(project, folder, monitor);
                         monitor.notice(tr("Written to %2. Images: %L1.")
                                            .arg(images)
                                            .arg(pathToQString(folder))
                                            .toStdString());
                     });
                 });
}

} // namespace headroom::ui

#include "moc_export_page.cpp"
