#include "ui/dataset/import_dialog.h"

#include "engine/core/qt_strings.h"
#include "engine/formats/recognition.h"
#include "engine/system/files.h"
#include "ui/dataset/bands_field.h"
#include "ui/widgets/theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace headroom::ui {

namespace {

/// Each choice is a title and the value that it stands for.
QComboBox* comboOf(const char* name, std::initializer_list<std::pair<QString, QString>> choices)
{
    auto* box = new QComboBox;
    box->setObjectName(name);
    for (const auto& [title, value] : choices)
        box->addItem(title, value);
    return box;
}

std::string valueOf(const QComboBox* box)
{
    return box->currentData().toString().toStdString();
}

void select(QComboBox* box, const std::string& value)
{
    box->setCurrentIndex(std::max(box->findData(toQString(value)), 0));
}

} // namespace

ImportDialog::ImportDialog(Path projectsFolder, QWidget* parent)
    : QDialog(parent),
      m_projectsFolder(std::move(projectsFolder)),
      m_form(new QFormLayout(this)),
      m_format(comboOf("format", {{tr("Detect"), {}}})),
      m_labelSet(comboOf("labelSet", {})),
      m_split(comboOf("split", {{tr("Use the dataset's own splits"), {}},
                                {tr("All for training"), "train"},
                                {tr("All for validation"), "val"},
                                {tr("All for testing"), "test"}})),
      m_encoding(new QComboBox),
      m_frame(comboOf("frame", {{tr("Detect"), {}},
                                {tr("Labelled with their rotation applied"), "upright"},
                                {tr("Labelled without their rotation"), "stored"}})),
      m_boxes(comboOf("boxes", {{tr("Detect"), {}},
                                {tr("Two corners (xyxy)"), "xyxy"},
                                {tr("A corner and a size (xywh)"), "xywh"},
                                {tr("A centre and a size (cxcywh)"), "cxcywh"}})),
      m_coordinates(comboOf("coordinates", {{tr("Detect"), {}},
                                            {tr("The images' own pixels"), "pixels"},
                                            {tr("Pixels of the declared size"), "declared"},
                                            {tr("Shares of the width and height"), "normalised"}})),
      m_rows(comboOf("rows", {{tr("Detect"), {}},
                              {tr("Boxes"), "boxes"},
                              {tr("Polygons"), "polygons"},
                              {tr("Rotated boxes"), "oriented"},
                              {tr("Keypoints with visibility"), "keypoints"},
                              {tr("Keypoints without visibility"), "keypoints-xy"}})),
      m_unlabelled(
          comboOf("unlabelled", {{tr("Are not labelled yet"), {}},
                                 {tr("Are empty, and trained on as background"), "empty"}})),
      m_existing(comboOf(
          "existing", {{tr("Keep them"), {}}, {tr("Replace them, after a preview"), "replace"}})),
      m_bands(new QLineEdit),
      m_every(new QSpinBox),
      m_more(new QCheckBox(tr("More options")))
{
    setWindowTitle(tr("Import a dataset"));

    for (const LabelFormat& format : labelFormats())
        m_format->addItem(toQString(format.title), toQString(format.name));
    m_format->addItem(tr("Images without labels"), "images");

    QFormLayout* form = m_form;
    form->setSizeConstraint(QLayout::SetFixedSize);
    m_source = addPathRow(form, tr("Dataset"), tr("A folder, a zip, a label file or a video"),
                          Choice::FolderOrFile);
    m_source->setMinimumWidth(380);
    m_source->setObjectName("source");
    m_images = addPathRow(form, tr("Images"), tr("Only if they are stored apart from the labels"),
                          Choice::Folder);
    form->addRow(tr("Format"), m_format);
    form->addRow(tr("Labels"), m_labelSet);
    m_project =
        addPathRow(form, tr("Project"), tr("A new folder, or a project to add to"), Choice::Folder);
    form->addRow(tr("Existing labels"), m_existing);
    form->addRow(tr("Images with no label file"), m_unlabelled);
    addRareRows();
    form->addRow(quietLabel(tr("None of your files is changed. Images are used in place; only "
                               "those inside a zip, a video or a label file are copied.")));

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* confirm = buttons->addButton(tr("Import"), QDialogButtonBox::AcceptRole);
    form->addRow(buttons);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    confirm->setDefault(true);
    confirm->setEnabled(false);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_source, &QLineEdit::textChanged, this, &ImportDialog::proposeProject);
    connect(m_source, &QLineEdit::textChanged, this, [this] { offerLabelSets({}); });
    connect(m_format, &QComboBox::currentIndexChanged, this, [this] { offerLabelSets({}); });
    offerLabelSets({});
    for (const QLineEdit* needed : {m_source, m_project, m_bands})
        connect(needed, &QLineEdit::textChanged, this, [this, confirm] {
            confirm->setEnabled(!m_source->text().isEmpty() && !m_project->text().isEmpty() &&
                                m_bands->hasAcceptableInput());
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

void ImportDialog::addRareRows()
{
    m_encoding->setEditable(true);
    m_encoding->addItems({{},
                          "Windows-1252",
                          "Windows-1250",
                          "Windows-1251",
                          "GB2312",
                          "Big5",
                          "Shift_JIS",
                          "EUC-KR"});
    m_encoding->lineEdit()->setPlaceholderText(tr("Only if the label files are not Unicode"));
    m_bands->setPlaceholderText(tr("For red, green and blue, such as 4,3,2"));
    m_bands->setValidator(bandsValidator(m_bands));
    m_every->setRange(0, 100'000);
    m_every->setSpecialValueText(tr("Automatic: two frames per second"));

    m_form->addRow(m_more);
    const QList<std::pair<QString, QWidget*>> rows{{tr("Split"), m_split},
                                                   {tr("Text encoding"), m_encoding},
                                                   {tr("Photos with EXIF rotation"), m_frame},
                                                   {tr("Box format in CSV or COCO"), m_boxes},
                                                   {tr("Coordinates"), m_coordinates},
                                                   {tr("YOLO rows hold"), m_rows},
                                                   {tr("TIFF bands"), m_bands},
                                                   {tr("Take every Nth video frame"), m_every}};
    for (const auto& [label, field] : rows) {
        m_form->addRow(label, field);
        m_form->setRowVisible(field, false);
        connect(m_more, &QCheckBox::toggled, field,
                [this, shown = field](bool on) { m_form->setRowVisible(shown, on); });
    }
}

void ImportDialog::offerLabelSets(const std::vector<std::string>& descriptions)
{
    m_labelSet->clear();
    for (const std::string& description : descriptions)
        m_labelSet->addItem(toQString(description));
    m_form->setRowVisible(m_labelSet, !descriptions.empty());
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
    select(m_format, request.format.value_or(""));
    select(m_split, nameOf(request.split));
    select(m_frame, request.hints.frame);
    select(m_boxes, request.hints.boxes);
    select(m_coordinates, request.hints.coordinates);
    select(m_rows, request.hints.rows);
    m_unlabelled->setCurrentIndex(request.unlabelledAreEmpty ? 1 : 0);
    m_existing->setCurrentIndex(request.existing == ExistingLabels::Replace ? 1 : 0);
    m_bands->setText(textOf(request.bands));
    m_encoding->setCurrentText(toQString(request.hints.encoding));
    m_every->setValue(request.every.value_or(0));
    m_more->setChecked(request.split != Split::None || request.every || request.bands ||
                       !(request.hints.encoding + request.hints.frame + request.hints.boxes +
                         request.hints.coordinates + request.hints.rows)
                            .empty());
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
    if (m_format->currentIndex() > 0)
        request.format = valueOf(m_format);
    if (m_labelSet->count() > 0)
        request.labelSet = m_labelSet->currentIndex() + 1;
    if (m_every->value() > 0)
        request.every = m_every->value();
    request.split = splitNamed(valueOf(m_split));
    request.hints = {m_encoding->currentText().trimmed().toStdString(), valueOf(m_boxes),
                     valueOf(m_frame), valueOf(m_coordinates), valueOf(m_rows)};
    request.unlabelledAreEmpty = m_unlabelled->currentIndex() > 0;
    request.existing =
        m_existing->currentIndex() > 0 ? ExistingLabels::Replace : ExistingLabels::Keep;
    request.bands = bandsIn(m_bands->text());
    return request;
}

Path ImportDialog::project() const
{
    return m_projectsFolder / toPath(m_project->text().trimmed()); // Unless that is a whole path.
}

} // namespace headroom::ui

#include "moc_import_dialog.cpp"
