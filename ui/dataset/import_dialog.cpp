#include "ui/dataset/import_dialog.h"

#include "engine/core/files.h"
#include "engine/core/qt_strings.h"
#include "ui/widgets/theme.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace headroom::ui {

ImportDialog::ImportDialog(Path projectsFolder, QWidget* parent)
    : QDialog(parent), m_projectsFolder(std::move(projectsFolder)), m_format(new QComboBox)
{
    setWindowTitle(tr("Import a dataset"));
    setMinimumWidth(640);
    m_format->addItem(tr("Detect"));
    for (const std::string& name : importFormatNames())
        m_format->addItem(toQString(name).toUpper(), toQString(name));

    auto* form = new QFormLayout(this);
    m_source =
        addPathRow(form, tr("Dataset"), tr("A folder or a label file"), Choice::FolderOrFile);
    m_source->setObjectName("source");
    m_images =
        addPathRow(form, tr("Images"), tr("Only if they are not near the labels"), Choice::Folder);
    form->addRow(tr("Format"), m_format);
    m_project =
        addPathRow(form, tr("Project"), tr("A new folder, or a project to add to"), Choice::Folder);
    form->addRow(
        quietLabel(tr("Your images stay where they are, and none of your files is changed.")));

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* confirm = buttons->addButton(tr("Import"), QDialogButtonBox::AcceptRole);
    form->addRow(buttons);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    confirm->setDefault(true);
    confirm->setEnabled(false);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_source, &QLineEdit::textChanged, this, &ImportDialog::proposeProject);
    for (const QLineEdit* needed : {m_source, m_project})
        connect(needed, &QLineEdit::textChanged, this, [this, confirm] {
            confirm->setEnabled(!m_source->text().isEmpty() && !m_project->text().isEmpty());
        });
}

QLineEdit* ImportDialog::addPathRow(QFormLayout* form, const QString& label, const QString& hint,
                                    Choice choice)
{
    auto* edit = new QLineEdit;
    edit->setPlaceholderText(hint);
    edit->setAccessibleName(label);
    auto* row = new QHBoxLayout;
    row->addWidget(edit, 1);
    const auto addButton = [&](const QString& text, const std::function<QString()>& ask) {
        auto* button = new QPushButton(text);
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, edit, [edit, ask] {
            if (const QString chosen = ask(); !chosen.isEmpty())
                edit->setText(QDir::toNativeSeparators(chosen));
        });
        row->addWidget(button);
    };
    if (choice == Choice::FolderOrFile)
        addButton(tr("File…"), [this, label] { return QFileDialog::getOpenFileName(this, label); });
    addButton(tr("Folder…"),
              [this, label] { return QFileDialog::getExistingDirectory(this, label); });
    form->addRow(label, row);
    return edit;
}

void ImportDialog::proposeProject()
{
    if (m_project->text() != m_proposed)
        return;
    const std::string name = toUtf8(absolutePath(toPath(m_source->text())).stem());
    m_proposed = QDir::toNativeSeparators(pathToQString(unusedFolder(m_projectsFolder, name)));
    m_project->setText(m_proposed);
}

void ImportDialog::setRequest(const ImportRequest& request)
{
    m_source->setText(QDir::toNativeSeparators(pathToQString(request.source)));
    m_images->setText(
        QDir::toNativeSeparators(pathToQString(request.imagesFolder.value_or(Path()))));
    m_format->setCurrentIndex(request.format ? m_format->findData(toQString(*request.format)) : 0);
}

void ImportDialog::setProject(const Path& project)
{
    m_project->setText(QDir::toNativeSeparators(pathToQString(project)));
}

ImportRequest ImportDialog::request() const
{
    ImportRequest request{toPath(m_source->text())};
    if (!m_images->text().isEmpty())
        request.imagesFolder = toPath(m_images->text());
    if (m_format->currentData().isValid())
        request.format = m_format->currentData().toString().toStdString();
    return request;
}

Path ImportDialog::project() const
{
    return toPath(m_project->text());
}

} // namespace headroom::ui
