#pragma once

#include "engine/commands/dataset/import.h"
#include "engine/commands/runs/runs.h"
#include "ui/document/document.h"

#include <QWidget>

namespace headroom::ui {

class Banner;

/// The ways to get a project and to get images into it, with their dialogs and background work.
class ProjectActions : public QObject {
    Q_OBJECT

public:
    /// New projects, the sample among them, are proposed inside `projectsFolder`.
    ProjectActions(Document& document, Path projectsFolder, Banner& banner, QWidget* window);

    /// Those that need no open project, and those that add to one.
    QList<QAction*> openingActions() const { return {m_new, m_import, m_open, m_sample}; }
    QList<QAction*> adders() const { return {m_addFolder, m_addFiles, m_import}; }
    /// The ways to mend what a check finds.
    QList<QAction*> remedies() const { return {m_relink, m_resplit}; }
    QList<QAction*> rareActions() const { return {m_keepLabels, m_bands}; }

    BackgroundTask& task() { return m_task; }
    /// While locked, the open project cannot be left.
    void setLocked(bool locked);

    void open(const Path& folder);
    /// Opens a project, imports labels, or adds images, by what these are.
    void take(const std::vector<Path>& dropped);

signals:
    /// Another project is open now.
    void switched(const headroom::TrainingOverview& overview, bool isSample);
    void problemsWanted();

private:
    QAction* makeAction(const char* name, const QString& icon, const QString& text,
                        const QString& tip, const QKeySequence& keys,
                        const std::function<void()>& slot);
    void askForName(const std::vector<Path>& images);
    void askForImport(const ImportRequest& request, const std::optional<Path>& project,
                      const std::vector<std::string>& labelSets = {});
    /// A dry run is followed by the real one, if the user confirms its outcome.
    void runImport(ImportRequest request, const Path& project);
    void offerAfterImport(const ImportRequest& request, const Path& project,
                          const ImportReport& report);
    void askForBands();
    void relink();
    void keepLabels();
    void resplit();
    void showFailure(const QString& message);
    void addImagesFrom(const std::vector<Path>& inputs);
    /// Runs `prepare` and then reads the project, both in the background.
    void load(const Path& folder, const BackgroundTask::Work& prepare,
              const std::function<void()>& then = {}, bool isSample = false);
    std::optional<Path> current() const;
    void refresh();

    Document& m_document;
    Path m_projectsFolder;
    Banner& m_banner;
    QWidget* m_window;
    bool m_locked = false;
    std::function<void()> m_retry; ///< Offered if the current task fails.
    /// The project of the current task, and when the copy was made that could mend it.
    Path m_loading;
    std::shared_ptr<std::optional<std::string>> m_restorable;
    QAction* m_new;
    QAction* m_import;
    QAction* m_open;
    QAction* m_sample;
    QAction* m_addFolder;
    QAction* m_addFiles;
    QAction* m_relink = makeAction("relink", {}, tr("Find &moved images…"),
                                   tr("Choose the folder that the missing images have moved to."),
                                   {}, [this] { relink(); });
    QAction* m_keepLabels = makeAction("keepLabels", {}, tr("&Keep the labels of changed images"),
                                       tr("Keep using the labels of images whose files have "
                                          "changed, for example after retouching."),
                                       {}, [this] { keepLabels(); });
    QAction* m_resplit = makeAction(
        "resplit", {}, tr("Make a new &val split…"),
        tr("Split the images into train and val again, keeping near duplicates in the same split."),
        {}, [this] { resplit(); });
    QAction* m_bands =
        makeAction("bands", {}, tr("Choose the &bands of TIFF images…"),
                   tr("Choose which bands are shown and trained on as red, green and blue."), {},
                   [this] { askForBands(); });
    BackgroundTask m_task;
};

} // namespace headroom::ui
