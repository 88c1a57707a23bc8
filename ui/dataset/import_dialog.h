#pragma once

#include "engine/formats/import.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QSpinBox;

namespace headroom::ui {

/// Asks what to import and into which project.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    /// A new project is proposed in `projectsFolder`, named after the dataset.
    ImportDialog(Path projectsFolder, QWidget* parent);

    void setRequest(const ImportRequest& request);
    void setProject(const Path& project);
    /// Shows a choice between these, for as long as the dataset and the format stay the same.
    void offerLabelSets(const std::vector<std::string>& descriptions);

    ImportRequest request() const;
    Path project() const;

private:
    enum class Choice { Folder, FolderOrFile };

    QLineEdit* addPathRow(QFormLayout* form, const QString& label, const QString& hint,
                          Choice choice);
    void addRareRows();
    void proposeProject();

    Path m_projectsFolder;
    QString m_proposed;
    QLineEdit* m_source = nullptr;
    QLineEdit* m_images = nullptr;
    QLineEdit* m_project = nullptr;
    QFormLayout* m_form;
    QComboBox* m_format;
    QComboBox* m_labelSet;
    QComboBox* m_split;
    QComboBox* m_encoding;
    QComboBox* m_frame;
    QComboBox* m_boxes;
    QComboBox* m_coordinates;
    QComboBox* m_rows;
    QComboBox* m_unlabelled;
    QComboBox* m_existing;
    QLineEdit* m_bands;
    QSpinBox* m_every;
    QCheckBox* m_more;
};

} // namespace headroom::ui
