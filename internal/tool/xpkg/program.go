package xpkg

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/mod/module"
)

var errNotLinux = errors.New("is not a 64-bit Linux program")

// maxSegment bounds what is read of a segment. Real ones are far smaller.
const maxSegment = 64 << 20

// A program is what an executable or a shared library asks of an image.
type program struct {
	path string
	// arch is Go's name for the architecture, or else ELF's.
	arch string
	// loader is empty for a static program.
	loader    string
	libraries []string
	// searchPath holds the program's own folders for libraries.
	searchPath []string
}

func readProgram(path string) (*program, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parseProgram(file, path)
}

func parseProgram(r io.ReaderAt, path string) (*program, error) {
	f, err := elf.NewFile(withoutSections{r})
	if err != nil || f.Class != elf.ELFCLASS64 || f.OSABI != elf.ELFOSABI_NONE && f.OSABI != elf.ELFOSABI_LINUX {
		return nil, fmt.Errorf("%s %w", path, errNotLinux)
	}
	p := &program{path: path, arch: strings.ToLower(strings.TrimPrefix(f.Machine.String(), "EM_"))}
	switch f.Machine {
	case elf.EM_X86_64:
		p.arch = "amd64"
	case elf.EM_AARCH64:
		p.arch = "arm64"
	default:
	}
	for _, segment := range f.Progs {
		switch {
		case segment.Type == elf.PT_LOAD && segment.Filesz > 0:
			_, err = segment.ReadAt(make([]byte, 1), int64(segment.Filesz)-1)
		case segment.Type == elf.PT_INTERP:
			p.loader, err = stringAt(segment, 0)
		case segment.Type == elf.PT_DYNAMIC:
			err = p.readDynamic(f, segment)
		}
		if err != nil {
			return nil, fmt.Errorf("%s is cut short or damaged: %w", path, err)
		}
	}
	return p, nil
}

func (p *program) readDynamic(f *elf.File, segment *elf.Prog) error {
	entries := make([]elf.Dyn64, min(segment.Filesz, maxSegment)/uint64(binary.Size(elf.Dyn64{})))
	if err := binary.Read(segment.Open(), f.ByteOrder, entries); err != nil {
		return err
	}
	values := map[elf.DynTag][]uint64{}
	for _, entry := range entries {
		if elf.DynTag(entry.Tag) == elf.DT_NULL {
			break
		}
		values[elf.DynTag(entry.Tag)] = append(values[elf.DynTag(entry.Tag)], entry.Val)
	}
	for _, tag := range []elf.DynTag{elf.DT_NEEDED, elf.DT_RPATH, elf.DT_RUNPATH} {
		for _, offset := range values[tag] {
			if len(values[elf.DT_STRTAB]) == 0 {
				return errors.New("it has no table of names")
			}
			text, err := stringAtAddress(f, values[elf.DT_STRTAB][0]+offset)
			switch {
			case err != nil:
				return err
			case tag == elf.DT_NEEDED:
				p.libraries = append(p.libraries, text)
			default:
				p.searchPath = append(p.searchPath, strings.Split(text, ":")...)
			}
		}
	}
	return nil
}

func stringAtAddress(f *elf.File, address uint64) (string, error) {
	for _, segment := range f.Progs {
		if segment.Type == elf.PT_LOAD && segment.Vaddr <= address && address-segment.Vaddr < segment.Filesz {
			return stringAt(segment, int64(address-segment.Vaddr))
		}
	}
	return "", errors.New("a name lies outside the file")
}

func stringAt(segment *elf.Prog, offset int64) (string, error) {
	buffer := make([]byte, 4096)
	n, _ := segment.ReadAt(buffer, offset) // A short read shows as a missing end.
	text, _, ended := bytes.Cut(buffer[:n], []byte{0})
	if !ended {
		return "", errors.New("a name has no end")
	}
	return string(text), nil
}

var moduleLine = regexp.MustCompile(`\nmod\t([^\t\n]+)\t([^\t\n]*)`)

// module returns the Go module that the program was built from, if any. The
// standard library looks for that by section, and so cannot: see withoutSections.
func (p *program) module() (module.Version, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return module.Version{}, err
	}
	defer file.Close()
	f, err := elf.NewFile(withoutSections{file})
	if err != nil {
		return module.Version{}, err
	}
	for _, segment := range f.Progs {
		if segment.Type != elf.PT_LOAD || segment.Flags&elf.PF_W == 0 {
			continue
		}
		data, err := io.ReadAll(io.LimitReader(segment.Open(), maxSegment))
		if err != nil {
			return module.Version{}, err
		}
		if _, info, found := bytes.Cut(data, []byte("\xff Go buildinf:")); found {
			if match := moduleLine.FindSubmatch(info); match != nil {
				return module.Version{Path: string(match[1]), Version: string(match[2])}, nil
			}
		}
	}
	return module.Version{}, nil
}

// withoutSections shows a 64-bit ELF file as one that has segments only, which is
// all that the kernel and the loader read. Tools that patch programs, as conda's
// does, leave section headers that debug/elf refuses.
type withoutSections struct{ io.ReaderAt }

func (w withoutSections) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(p, offset)
	// These spans of the header are e_shoff, and e_shnum with e_shstrndx.
	for _, span := range [][2]int64{{40, 48}, {60, 64}} {
		for at := max(span[0], offset); at < min(span[1], offset+int64(n)); at++ {
			p[at-offset] = 0
		}
	}
	return n, err
}
