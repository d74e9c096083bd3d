---
- name: Write the fleet page
  ansible.builtin.command:
    argv: ["{{ program }}", report, "{{ results }}", --out, "{{ results }}/fleet.html"]
  changed_when: true

- name: Get the verdicts
  ansible.builtin.command:
    argv: ["{{ program }}", status, "{{ results }}"]
  register: verdicts
  changed_when: false
  failed_when: verdicts.rc not in [0, 1, 3]

- name: Show them
  ansible.builtin.debug:
    msg: "{{ verdicts.stdout_lines }}"
