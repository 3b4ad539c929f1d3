//! Large blocks, such as zstd's windows, come straight from the kernel in huge pages.
//!
//! Page faults are otherwise a seventh of an install's work, and glibc would keep a freed window
//! for each thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

use rustix::mm::{Advice, MapFlags, ProtFlags, madvise, mmap_anonymous, munmap};

const LARGE: usize = 1 << 20;
const LEAST_PAGE: usize = 4 << 10;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

struct Allocator;

fn is_large(layout: Layout) -> bool {
    layout.size() >= LARGE && layout.align() <= LEAST_PAGE
}

// SAFETY: a block returns to where its layout says it came from, and mappings are page-aligned.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe {
            if !is_large(layout) {
                return System.alloc(layout);
            }
            let access = ProtFlags::READ | ProtFlags::WRITE;
            let Ok(block) = mmap_anonymous(ptr::null_mut(), layout.size(), access, MapFlags::PRIVATE) else {
                return ptr::null_mut();
            };
            // Only a hint, which a kernel without huge pages rejects.
            let _ = madvise(block, layout.size(), Advice::LinuxHugepage);
            block.cast()
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            if is_large(layout) {
                let _ = munmap(block.cast(), layout.size());
            } else {
                System.dealloc(block, layout);
            }
        }
    }
}
