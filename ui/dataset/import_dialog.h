#pragma once

#include "engine/formats/import.h"

#include <QDialog>

class QComboBox;
class QFormLayout;
class QLineEdit;

namespace headroom::ui {

/// Asks what to import and into which project.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    /// A new project is proposed in `projectsFolder`, named after the dataset.
    ImportDialog(Path projectsFolder, QWidget* parent);

    void setRequest(const ImportRequest& request);
    void setProject(const Path& project);
    ImportRequest request() const;
    Path project() const;

private:
    enum class Choice { Folder, FolderOrFile };

    QLineEdit* addPathRow(QFormLayout* form, const QString& label, const QString& hint,
                          Choice choice);
    void proposeProject();

    Path m_projectsFolder;
    QString m_proposed;
    QLineEdit* m_source = nullptr;
    QLineEdit* m_images = nullptr;
    QLineEdit* m_project = nullptr;
    QComboBox* m_format;
};

} // namespace headroom::ui
