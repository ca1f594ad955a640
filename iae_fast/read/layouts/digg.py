"""The Digg 2009 votes as first published: quoted time, voter and story, with no header."""

from dataclasses import replace

from iae_fast.read import lines
from iae_fast.read.events import Events
from iae_fast.read.files import InputFile
from iae_fast.read.layouts import table
from iae_fast.read.options import ReadOptions


def recognises(file: InputFile, options: ReadOptions) -> bool:
    # Nothing names the columns. Once a spreadsheet has taken the quotes, only times of mid-2009 give the file away.
    return lines.mostly(file, r'"\d{10}","\d{1,7}","\d{1,7}",?$|124\d{7}([,;\t])\d{1,6}\1\d{1,4}$')


def read(file: InputFile, options: ReadOptions) -> Events:
    return table.read(file, replace(options, time_column="1", user_column="2", cascade_column="3"))
